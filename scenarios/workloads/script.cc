#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "nodes/client/client.h"
#include "nodes/client/script_scanner.h"
#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

constexpr const char* kFixedFamily = "fixed";
constexpr ByteCount kFixedRowSize = 100;
constexpr int64_t kFixedBatch = 2000;

// Its answer would show state that outlived a row, a sum rounded on the way, or a tie broken by chance.
constexpr const char* kSurveyScript = R"lua(
seen = (seen or 0) + 1
sum("rows", seen)
local value = row:get("data:value")
if value then return emit("data:value", value:match("^[^:]*")) end
local site, amount, scale = row:get("fixed:"):match("^(%l) (%d+) (%-?%d+)")
histogram("amounts", 250, amount)
top("best", 5, row.key, amount // 100)
count("pages", site)
sum("worth", (amount - 500) * 2 ^ scale))lua";

// A script has gone over a whole table, and its answer was right.
struct TableSummarised {
  static constexpr std::string_view kName = "workload.table-summarised";
  uint64_t rows = 0;
  double seconds = 0;
  TT_FIELDS(rows, seconds);
};

// A row that is written once, before the run, and stays out of the history.
struct FixedRow {
  static constexpr int kLeastScale = -30;

  FixedRow(std::string its_key, int64_t number) : key(std::move(its_key)) {
    Random random(number);
    site = static_cast<char>(random.Between('a', 'h'));
    amount = random.Between(0, 999);
    scale = static_cast<int>(random.Between(kLeastScale, 50));
  }
  std::string Value() const { return Fill(fmt::format("{} {} {}", site, amount, scale), kFixedRowSize); }

  std::string key;
  char site;
  int64_t amount;
  int scale;
};

// What the script must add up to, worked out without it.
class PlainSurvey {
 public:
  void Add(const FixedRow& row) {
    ++rows_;
    ++amounts_[row.amount / 250 * 250];
    best_.emplace(-(row.amount / 100), row.key);
    if (best_.size() > 5) best_.erase(std::prev(best_.end()));
    ++pages_[row.site];
    worth_ += (row.amount - 500) * (__int128_t{1} << (row.scale - FixedRow::kLeastScale));
  }

  std::vector<std::string> Lines(size_t other_rows) const {
    std::vector<std::string> lines;
    lines.reserve(amounts_.size() + best_.size() + pages_.size() + 2);
    for (const auto& [low, count] : amounts_)
      lines.push_back(fmt::format("amounts {}..{} = {}", low, low + 250, count));
    for (int place = 1; const auto& [rank, key] : best_)
      lines.push_back(fmt::format("best #{} {} = {}", place++, key, -rank));
    for (const auto& [site, count] : pages_) lines.push_back(fmt::format("pages[{}] = {}", site, count));
    if (rows_ + other_rows > 0) lines.push_back(fmt::format("rows = {}", rows_ + other_rows));
    if (rows_ > 0)
      lines.push_back(fmt::format("worth = {}", std::ldexp(static_cast<double>(worth_), FixedRow::kLeastScale)));
    return lines;
  }

 private:
  size_t rows_ = 0;
  std::map<int64_t, int64_t> amounts_;
  std::set<std::pair<int64_t, std::string>> best_;
  std::map<char, int64_t> pages_;
  __int128_t worth_ = 0;
};

// Runs a script over ranges of a table whose rows are being written. Between those lie fixed rows, whose summary is
// known. The script gives the labels of the others, which go into the history as a scan's would.
class Scripter : public Workload {
  std::vector<Setting> List() override {
    std::vector<Setting> keys = Workload::List();
    keys.insert(keys.end(), {{"fixed_rows", Bounded{&fixed_rows_, 1, 10'000'000}},
                             {"scan_rows", Bounded{&scan_rows_, 0, 100'000}},
                             {"summaries", Bounded{&summaries_, 0, 1}}});
    return keys;
  }

  void Randomize(Random& random, Duration duration, int64_t operations) override {
    Workload::Randomize(random, duration, operations / 4);
    options.rows = std::clamp<int64_t>(options.rows, 16, 100);
    fixed_rows_ = random.Pick(std::array{10, 60, 200});
    scan_rows_ = random.Pick(std::array{4, 12});
  }

  std::vector<Family> Families() const override {
    std::vector<Family> families = Workload::Families();
    families.push_back({.name = kFixedFamily, .rule = Rule::MaxVersions(1)});
    return families;
  }

  Task<absl::Status> SetUp(Actor& actor) const override {
    CO_RETURN_IF_ERROR(co_await Workload::SetUp(actor));
    for (int64_t number = 0; number < fixed_rows_;) {
      std::vector<RowChange> changes;
      for (const int64_t end = std::min(fixed_rows_, number + kFixedBatch); number < end; ++number) {
        const FixedRow row = Fixed(number);
        changes.push_back({.row = row.key, .mutations = {SetCell{kFixedFamily, "", kServerTime, row.Value()}}});
      }
      const auto outcomes =
          co_await actor.client().MutateRows(actor.table().name(), std::move(changes), actor.Deadline());
      for (const absl::Status& outcome : outcomes) CO_RETURN_IF_ERROR(outcome);
    }
    co_return absl::OkStatus();
  }

  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    if (actor.random().Chance(summaries_)) return Survey(actor, 0, options.rows);
    if (scan_rows_ == 0 || actor.random().Chance(0.6)) return WriteOrDeleteCell(actor, row);
    return Survey(actor, row, std::min(options.rows, row + actor.random().Between(1, scan_rows_)));
  }

  Task<> Survey(Actor& actor, int64_t first, int64_t end) const {
    const Time began = actor.env().Now();
    const std::span<history::Operation> scans = actor.Begin(history::Kind::kScan, first, end);
    const KeyRange range{KeyOf(first), KeyRange::OfPrefix(KeyOf(end - 1)).end};
    client::ScriptScanner scanner(actor.client(), {actor.table().name(), {kSurveyScript}, range});
    size_t labels = 0;
    for (int64_t next = first; !scanner.done();) {
      const absl::StatusOr<std::vector<Row>> rows = co_await scanner.Next(actor.Deadline());
      if (!rows.ok()) co_return actor.End(rows.status());
      for (const Row& row : *rows) {
        while (next < end && KeyOf(next) != row.key) ++next;
        if (next == end) {
          actor.Complain(fmt::format("a script gave row {}, repeated, out of order or not asked for", Quote(row.key)));
        } else {
          scans[next++ - first].value = row.cells.front().value;
          ++labels;
        }
      }
    }
    actor.End(absl::OkStatus());

    PlainSurvey survey;
    for (int64_t number = FixedBefore(first); number < FixedBefore(end); ++number) survey.Add(Fixed(number));
    const std::vector<std::string> wanted = survey.Lines(labels);
    const std::vector<std::string> found = scanner.summary().Lines([](auto word) { return std::string(word); });
    if (found != wanted) {
      actor.Complain(
          fmt::format("a script on {} gave {}, and not {}", Describe(range), Describe(found), Describe(wanted)));
    } else if (end - first == options.rows) {
      actor.env().Emit(TableSummarised{scanner.rows_read(), Seconds(actor.env().Now() - began)});
    }
  }

  // A plain scan must find the fixed rows as they were written.
  Task<> Review(Actor& actor) const override {
    int64_t number = 0;
    for (client::Scanner scanner(actor.client(), actor.table().name(), {}, {.families = {kFixedFamily}});
         !scanner.done();) {
      const absl::StatusOr<std::vector<Row>> rows = co_await scanner.Next(actor.Deadline());
      if (!rows.ok()) co_return actor.Complain(rows.status());
      for (const Row& row : *rows) {
        const FixedRow wanted = Fixed(number++);
        if (row.key == wanted.key && row.cells.front().value == wanted.Value()) continue;
        co_return actor.Complain(fmt::format("fixed row {} is missing or wrong", Quote(wanted.key)));
      }
    }
    if (number != fixed_rows_) actor.Complain(fmt::format("{} fixed rows are left of {}", number, fixed_rows_));
  }

  // They are dealt evenly among the others.
  FixedRow Fixed(int64_t number) const {
    return {fmt::format("{}/{:07}", KeyOf(number * options.rows / fixed_rows_), number), number};
  }
  int64_t FixedBefore(int64_t row) const { return (row * fixed_rows_ + options.rows - 1) / options.rows; }

  int64_t fixed_rows_ = 1000;
  int64_t scan_rows_ = 50;
  double summaries_ = 0.01;
};

}  // namespace

std::unique_ptr<Workload> NewScript() { return New<Scripter>(); }

}  // namespace tabletop::workloads
