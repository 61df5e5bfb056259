#include <array>
#include <map>

#include "scenarios/workloads/file_workload.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

// Each row is a file of records, which every client appends to, and follows as it grows.
class RecordAppend : public FileWorkload {
 public:
  RecordAppend() { options.rows = 4; }

 private:
  // How far a client has read in a file.
  struct Cursor {
    std::unique_ptr<files::RecordReader> reader;
    int64_t place = 0;
    // What it has read since `place`. Only a read that comes to the end goes into the history with its records.
    std::string labels;
    int64_t count = 0;
  };
  // By row.
  struct OpenFiles {
    std::map<int64_t, std::unique_ptr<files::Appender>> appenders;
    std::map<int64_t, Cursor> cursors;
  };

  Service service() const override { return Service::kFiles; }

  std::vector<Setting> List() override {
    std::vector<Setting> keys = Workload::List();
    std::erase_if(keys, [](const Setting& key) { return key.name == "deletes" || key.name == "preload"; });
    keys.push_back({"reads", Bounded{&reads_, 0, 1}});
    keys.push_back({"replicas", Bounded{&replicas_, 1, files::kMaxCopies}});
    return keys;
  }

  absl::Status Validate() const override {
    RETURN_IF_ERROR(Workload::Validate());
    return LimitValues(files::kMaxRecordSize);
  }

  void Randomize(Random& random, Duration duration, int64_t operations) override {
    Workload::Randomize(random, duration, operations / 2);
    options.rows = random.Pick(std::array{1, 1, 2, 4, 8});
    reads_ = random.Pick(std::array{0.0, 0.05, 0.2});
    replicas_ = random.Pick(std::array{2, 3, 3, 3, 3, 4});
  }

  Task<absl::Status> SetUp(Actor& /*actor*/) const override { co_return absl::OkStatus(); }
  bool IsPreloaded(int64_t /*row*/) const override { return true; }

  Task<> Preload(Actor& actor, int64_t row) const override {
    const std::string label = actor.NewLabel();
    actor.Begin(history::Kind::kRecordAppend, row).value = label;
    absl::Status status = co_await actor.connection().files().CreateRecords(PathOf(actor, row), replicas_);
    if (status.ok() || absl::IsAlreadyExists(status)) status = co_await Add(actor, row, label);
    actor.End(status);
  }

  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    if (actor.random().Chance(reads_)) co_return co_await Browse(actor, row);
    const std::string label = actor.NewLabel();
    actor.Begin(history::Kind::kRecordAppend, row).value = label;
    actor.End(co_await actor.InTime(Add(actor, row, label)));
  }

  Task<absl::Status> Add(Actor& actor, int64_t row, std::string label) const {
    std::unique_ptr<files::Appender>& appender = actor.connection().kept<OpenFiles>().appenders[row];
    if (appender == nullptr)
      CO_RETURN_IF_ERROR(co_await Keep(appender, actor.connection().files().AppendTo(PathOf(actor, row))));
    co_return co_await appender->Append(Fill(label, options.value_size));
  }

  // Reading from the start grows rarer as the file grows, so that a run's cost stays in proportion to its length.
  Task<> Browse(Actor& actor, int64_t row) const {
    Cursor& cursor = actor.connection().kept<OpenFiles>().cursors[row];
    const double dice = actor.random().Fraction() * static_cast<double>(100 + cursor.place);
    if (dice < 5) cursor = {};
    return dice >= 5 && dice < 8 ? ReadSnapshot(actor, row) : Follow(actor, row, cursor);
  }

  Task<> Read(Actor& actor, int64_t row) const override {
    Cursor fresh;
    const bool whole = actor.purpose() == history::Purpose::kReadBack;
    co_await Follow(actor, row, whole ? fresh : actor.connection().kept<OpenFiles>().cursors[row]);
  }

  Task<> Follow(Actor& actor, int64_t row, Cursor& cursor) const {
    history::Operation& read = actor.Begin(history::Kind::kRecordRead, row);
    const std::string path = PathOf(actor, row);
    actor.End(co_await actor.Persist([&] { return ReadToEnd(actor, path, cursor, read); }));
  }

  // A snapshot has all that the file had when it was asked for, so to read it is to read the file.
  Task<> ReadSnapshot(Actor& actor, int64_t row) const {
    files::Client& files = actor.connection().files();
    const std::string copy = PathOf(actor, actor.NewLabel());
    history::Operation& read = actor.Begin(history::Kind::kRecordRead, row);
    Cursor cursor;
    absl::Status status = co_await StatusOf(files.Snapshot(PathOf(actor, row), copy));
    if (status.ok()) status = co_await actor.Persist([&] { return ReadToEnd(actor, copy, cursor, read); });
    actor.End(status);
    actor.Complain(co_await files.Remove({copy}));
  }

  static Task<absl::Status> ReadToEnd(Actor& actor, const std::string& path, Cursor& cursor, history::Operation& read) {
    if (cursor.reader == nullptr)
      CO_RETURN_IF_ERROR(co_await Keep(cursor.reader, actor.connection().files().OpenRecords(path)));
    // The read-back has a file that no longer grows, however long. Any other read might never catch up.
    const Time deadline = actor.purpose() == history::Purpose::kReadBack ? kNever : actor.Deadline();
    for (;; ++cursor.count) {
      if (actor.env().Now() > deadline) co_return absl::DeadlineExceededError("it has yet to come to the end");
      CO_ASSIGN_OR_RETURN(const std::optional<std::string> record, co_await cursor.reader->Next());
      if (!record) break;
      cursor.labels.append(*actor.Decipher(*record, read)).push_back(history::kRecordSeparator);
    }
    read.from = cursor.place;
    read.value = std::exchange(cursor.labels, "");
    cursor.place += std::exchange(cursor.count, 0);
    co_return absl::OkStatus();
  }

  double reads_ = 0.05;  // The share of steps.
  int64_t replicas_ = files::kCopies;
};

}  // namespace

std::unique_ptr<Workload> NewRecordAppend() { return New<RecordAppend>(); }

}  // namespace tabletop::workloads
