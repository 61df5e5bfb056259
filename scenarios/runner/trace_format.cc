#include "scenarios/runner/trace_format.h"

#include <fmt/core.h>

#include <map>
#include <ostream>
#include <string>
#include <tuple>

#include "engine/runtime/describe.h"
#include "scenarios/runner/described.h"
#include "scenarios/runner/lifecycle.h"

namespace tabletop::runner {
namespace {

class JsonLinesWriter : public TraceWriter {
 public:
  explicit JsonLinesWriter(std::ostream& out) : out_(out) {}

  void Write(const TraceLine& line) override {
    const Duration time = line.time.time_since_epoch();
    out_ << fmt::format(R"({{"time":{}.{:09},"process":{},"event":{},"fields":{}}})", time / 1s, (time % 1s).count(),
                        Quote(line.process), Quote(line.event), line.fields)
         << '\n'
         << std::flush;
  }

 private:
  std::ostream& out_;
};

// Two events of one process that are the ends of something, and the field that pairs them, if it takes one.
struct SliceKind {
  std::string_view name;
  std::string_view begin;
  std::string_view end;
  std::string_view key;
};

constexpr SliceKind kSliceKinds[] = {
    {"fault", "fault.struck", "fault.lifted", "strike"},
    {"no power", kPowerOff, kPowerOn},
    {"process down", kProcessEnded, kProcessStarted},
    {"Paxos leader", "paxos.leader-elected", "paxos.leader-stepped-down"},
    {"fence", "master.fence-started", "master.log-fenced", "server"},
    {"recovery", "tablet.recovery-started", "tablet.serving", "tablet"},
    {"flush", "tablet.flush-started", "tablet.flushed", "tablet"},
    {"compaction", "tablet.compaction-started", "tablet.compacted", "tablet"},
    {"split", "tablet.split-started", "tablet.split", "tablet"},
};

// To Perfetto a machine is a process, and a process a thread. Each line is an instant, and pairs of them are slices.
class ChromeWriter : public TraceWriter {
 public:
  explicit ChromeWriter(std::ostream& out) : out_(out) { out_ << R"({"displayTimeUnit":"ns","traceEvents":[)"; }
  ~ChromeWriter() override {
    for (const auto& [key, slice] : open_) WriteSlice(slice, latest_);
    out_ << "\n]}\n" << std::flush;
  }

  void Write(const TraceLine& line) override {
    latest_ = line.time;
    const std::string& place = PlaceOf(line.process);
    const std::string_view family = line.event.substr(0, line.event.find('.'));
    const std::string_view name = family == "message" ? TextField(line.fields, "name").value_or("") : "";
    Put(fmt::format(R"("ph":"i","s":"t","name":{},"cat":{},"ts":{},{},"args":{})",
                    Quote(name.empty() ? std::string(line.event) : fmt::format("{} {}", line.event, name)),
                    Quote(family), Microseconds(line.time), place, line.fields));

    if (line.event == kProcessEnded) CloseSlicesOf(place, line.time);
    for (const SliceKind& kind : kSliceKinds) Pair(kind, line, place);
    if (const auto start = NumberField(line.fields, "start_ns"); start && family == "operation") {
      WriteSlice({std::string(*TextField(line.fields, "op")), place, Time(Duration(*start)), std::string(line.fields)},
                 line.time);
    }
    out_.flush();
  }

 private:
  struct Slice {
    std::string name;
    std::string place;
    Time begin;
    std::string fields;
  };
  using Key = std::tuple<std::string, std::string_view, uint64_t>;  // Its place, kind and pairing field.

  static std::string Microseconds(Time time) {
    return fmt::format("{}.{:03}", time.time_since_epoch() / 1us, (time.time_since_epoch() % 1us).count());
  }

  void Pair(const SliceKind& kind, const TraceLine& line, const std::string& place) {
    if (line.event != kind.begin && line.event != kind.end) return;
    const Key key{place, kind.name, NumberField(line.fields, kind.key).value_or(0)};
    if (line.event == kind.begin) {
      const std::string_view name = TextField(line.fields, "kind").value_or(kind.name);
      open_.try_emplace(key, Slice{std::string(name), place, line.time, std::string(line.fields)});
    } else if (const auto slice = open_.extract(key)) {
      WriteSlice(slice.mapped(), line.time);
    }
  }

  void CloseSlicesOf(const std::string& place, Time now) {
    auto slice = open_.lower_bound({place, "", 0});
    for (; slice != open_.end() && slice->second.place == place; slice = open_.erase(slice)) {
      WriteSlice(slice->second, now);
    }
  }

  // Slices of one thread may overlap only if they are asynchronous.
  void WriteSlice(const Slice& slice, Time end) {
    const std::string shared = fmt::format(R"("name":{},"cat":"span","id2":{{"local":"{:#x}"}},{})", Quote(slice.name),
                                           ++slices_, slice.place);
    Put(fmt::format(R"("ph":"b",{},"ts":{},"args":{})", shared, Microseconds(slice.begin), slice.fields));
    Put(fmt::format(R"("ph":"e",{},"ts":{})", shared, Microseconds(end)));
  }

  // The process's `pid` and `tid`, which are given their names when first used.
  const std::string& PlaceOf(std::string_view process) {
    if (const auto known = places_.find(process); known != places_.end()) return known->second;
    const size_t colon = process.find(':');
    const auto [machine, is_new] = machines_.try_emplace(std::string(process.substr(0, colon)), last_id_ + 1);
    if (is_new) Name("process_name", fmt::format(R"("pid":{})", ++last_id_), machine->first);
    std::string place = fmt::format(R"("pid":{},"tid":{})", machine->second, ++last_id_);
    Name("thread_name", place, colon == std::string_view::npos ? process : process.substr(colon + 1));
    return places_.emplace(process, std::move(place)).first->second;
  }

  void Name(std::string_view what, std::string_view place, std::string_view name) {
    Put(fmt::format(R"("ph":"M","name":"{}",{},"args":{{"name":{}}})", what, place, Quote(name)));
  }

  void Put(std::string_view members) { out_ << std::exchange(separator_, ",\n") << '{' << members << '}'; }

  std::ostream& out_;
  std::string_view separator_ = "\n";
  Time latest_;
  uint64_t last_id_ = 0;
  uint64_t slices_ = 0;
  std::map<std::string, uint64_t> machines_;
  std::map<std::string, std::string, std::less<>> places_;
  std::map<Key, Slice> open_;
};

}  // namespace

std::unique_ptr<TraceWriter> NewTraceWriter(TraceFormat format, std::ostream& out) {
  if (format == TraceFormat::kChrome) return std::make_unique<ChromeWriter>(out);
  return std::make_unique<JsonLinesWriter>(out);
}

}  // namespace tabletop::runner
