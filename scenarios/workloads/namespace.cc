#include <fmt/core.h>

#include <array>
#include <optional>

#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/estate.h"
#include "scenarios/workloads/file_workload.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

// Each row is a path of the file service, which clients race to fill and to empty. A file is written under another name
// and then renamed, so it appears whole or not at all. In between, each client looks after an Estate of its own.
class Namespace : public FileWorkload {
 public:
  Namespace() {
    options.rows = 100;
    options.deletes = 0.4;
  }

 private:
  // An estate is then given up for a new one, which bounds what it remembers.
  static constexpr size_t kChangesPerEstate = 100;

  Service service() const override { return Service::kFiles; }

  std::vector<Setting> List() override {
    std::vector<Setting> keys = Workload::List();
    keys.insert(keys.end(), {{"reads", Bounded{&reads_, 0, 1}},
                             {"errands", Bounded{&errands_, 0, 1}},
                             {"min_replicas", Bounded{&least_replicas_, 1, files::kMaxCopies}},
                             {"max_replicas", Bounded{&most_replicas_, 1, files::kMaxCopies}}});
    return keys;
  }

  absl::Status Validate() const override {
    if (least_replicas_ <= most_replicas_) return Workload::Validate();
    return absl::InvalidArgumentError(
        fmt::format("min_replicas: {} is above max_replicas, which is {}", least_replicas_, most_replicas_));
  }

  // A step makes several calls, and most go through the master's log.
  void Randomize(Random& random, Duration duration, int64_t operations) override {
    Workload::Randomize(random, duration, operations / 4);
    options.rows = random.Pick(std::array{1, 4, 8, 16, 50});
    options.deletes = random.Pick(std::array{0.2, 0.5});
    errands_ = random.Pick(std::array{0.1, 0.3, 0.7});
    least_replicas_ = random.Pick(std::array{1, 2, 2, 3, 3, 3});
    most_replicas_ = random.Between(3, 5);
  }

  // The file tells the ledger of the fault budget, before any damage, how few replicas the run will trust its data to.
  Task<absl::Status> SetUp(Actor& actor) const override {
    const absl::Status made =
        co_await actor.connection().files().CreateRecords(PathOf(actor, "least"), least_replicas_);
    co_return absl::IsAlreadyExists(made) ? absl::OkStatus() : made;
  }

  Task<> Step(Actor& actor) const override {
    Random& random = actor.random();
    if (random.Chance(errands_)) return TendEstate(actor);
    const int64_t row = actor.PickRow();
    const double way = random.Fraction();
    if (random.Chance(reads_)) return way < 0.8 ? Read(actor, row) : Survey(actor, FolderOf(actor, row), way < 0.9);
    if (!WantsDelete(actor)) return way < 0.9 ? Preload(actor, row) : Tidy(actor, row);
    return way < 0.45 ? Take(actor, row) : Delete(actor, row, /*whole_folder=*/way > 0.9);
  }

  Task<> Read(Actor& actor, int64_t row) const override {
    history::Operation& read = actor.Begin(history::Kind::kRead, row);
    const std::string path = PathOf(actor, row);
    actor.End(co_await actor.Persist([&] { return Fetch(actor, path, read.value, read); }));
  }

  static Task<absl::Status> Fetch(Actor& actor, const std::string& path, history::Value& value,
                                  history::Operation& operation) {
    const auto reader = co_await actor.connection().files().Open(path);
    if (!reader.ok()) co_return absl::IsNotFound(reader.status()) ? absl::OkStatus() : reader.status();
    const absl::StatusOr<std::string> bytes = co_await (*reader)->Read(0, (*reader)->size());
    if (bytes.ok()) value = actor.Decipher(*bytes, operation);
    co_return absl::IsNotFound(bytes.status()) ? absl::UnavailableError("it was purged as it was read")
                                               : bytes.status();
  }

  // Lists the folder, or a snapshot of it.
  Task<> Survey(Actor& actor, Folder folder, bool by_snapshot) const {
    files::Client& client = actor.connection().files();
    const std::span<history::Operation> scan = actor.Begin(history::Kind::kScan, folder.first, folder.end);
    const std::string tree = by_snapshot ? PathOf(actor, actor.NewLabel()) : folder.path;
    absl::Status status;
    if (by_snapshot) status = co_await StatusOf(client.Snapshot(folder.path, tree));
    std::vector<files::FileInfo> listed;
    if (status.ok()) status = co_await actor.Persist([&] { return Keep(listed, client.List(tree + "/")); });

    std::vector<Sighting> sightings;
    sightings.reserve(listed.size());
    for (const files::FileInfo& file : listed)
      sightings.push_back({file.path.substr(tree.size() + 1), LabelOf(file.writer)});
    Enter(sightings, scan);
    actor.End(absl::IsNotFound(status) ? absl::OkStatus() : status);
    if (by_snapshot) co_await Demolish(actor, tree);
  }

  // Puts a file at the row's path, if that is free.
  Task<> Preload(Actor& actor, int64_t row) const override {
    const std::string label = actor.NewLabel();
    history::Operation& swap = actor.Begin(history::Kind::kCompareAndSet, row);
    swap.value = label;
    const absl::Status status = co_await actor.InTime(Publish(actor, label, PathOf(actor, row)));
    swap.matched = status.ok();
    actor.End(absl::IsAlreadyExists(status) ? absl::OkStatus() : status);
    if (!status.ok()) actor.Complain(co_await actor.connection().files().Remove({PathOf(actor, label)}));
  }

  Task<absl::Status> Publish(Actor& actor, std::string label, std::string path) const {
    files::Client& client = actor.connection().files();
    const std::string draft = PathOf(actor, label);
    const size_t replicas = actor.random().Between(least_replicas_, most_replicas_);
    CO_ASSIGN_OR_RETURN(const auto writer,
                        co_await client.Create(draft, WriterOf(label), files::Priority::kNormal, replicas));
    CO_RETURN_IF_ERROR(co_await writer->Append(Fill(label, options.value_size)));
    CO_RETURN_IF_ERROR(co_await writer->Close());
    co_return co_await StatusOf(client.Rename(draft, path));
  }

  // Renames the file away, and then reads which one it was. No two clients may get the same.
  Task<> Take(Actor& actor, int64_t row) const {
    files::Client& client = actor.connection().files();
    const std::string prize = PathOf(actor, actor.NewLabel());
    history::Operation& take = actor.Begin(history::Kind::kWrite, row);
    const absl::Status status = co_await actor.InTime(StatusOf(client.Rename(PathOf(actor, row), prize)));
    if (!status.ok()) co_return EndRemoval(actor, {&take, 1}, status);
    const absl::Status fetched = co_await Fetch(actor, prize, take.expected, take);
    actor.Complain(fetched);
    if (fetched.ok()) {
      take.kind = history::Kind::kCompareAndSet;
      take.matched = true;
      if (!take.expected) take.flaw = "the file is not where it was renamed to";
    }
    actor.End(status);
    actor.Complain(co_await client.Remove({prize}));
  }

  Task<> Delete(Actor& actor, int64_t row, bool whole_folder) const {
    const Folder tree = whole_folder ? FolderOf(actor, row) : Folder{PathOf(actor, row), row, row + 1};
    const std::span<history::Operation> writes = actor.Begin(history::Kind::kWrite, tree.first, tree.end);
    EndRemoval(actor, writes, co_await actor.InTime(StatusOf(actor.connection().files().Delete(tree.path))));
  }

  // One that finds nothing there has read null.
  static void EndRemoval(Actor& actor, std::span<history::Operation> writes, const absl::Status& status) {
    if (!absl::IsNotFound(status)) return actor.End(status);
    for (history::Operation& write : writes) write.kind = history::Kind::kRead;
    actor.End(absl::OkStatus());
  }

  // These change no row's value, but may pull replicas from under its readers.
  Task<> Tidy(Actor& actor, int64_t row) const {
    files::Client& client = actor.connection().files();
    const std::string folder = FolderOf(actor, row).path;
    const size_t replicas = actor.random().Between(least_replicas_, most_replicas_);
    const absl::Status status =
        co_await StatusOf(actor.random().Chance(0.5) ? client.Purge(folder) : client.SetReplicas(folder, replicas));
    if (!absl::IsNotFound(status)) actor.Complain(status);
  }

  Task<> TendEstate(Actor& actor) const {
    auto& estate = actor.connection().kept<std::optional<Estate>>();
    if (!estate) estate.emplace(PathOf(actor, actor.NewLabel()), least_replicas_, most_replicas_);
    const absl::Status changed = co_await estate->Change(actor);
    actor.Complain(changed);
    if (changed.ok() && estate->changes() < kChangesPerEstate)
      co_return actor.Complain(co_await estate->Inspect(actor));
    co_await Demolish(actor, estate->root());
    estate.reset();
  }

  // Half of the time, it leaves the trash to empty itself.
  static Task<> Demolish(Actor& actor, std::string tree) {
    files::Client& client = actor.connection().files();
    absl::Status status = co_await StatusOf(client.Delete(tree));
    if (status.ok() && actor.random().Chance(0.5)) status = co_await StatusOf(client.Purge(tree));
    if (!absl::IsNotFound(status)) actor.Complain(status);
  }

  double reads_ = 0.5;    // The share of the steps that are on rows.
  double errands_ = 0.3;  // The share of steps that are on an estate.
  int64_t least_replicas_ = files::kCopies;
  int64_t most_replicas_ = files::kCopies + 1;
};

}  // namespace

std::unique_ptr<Workload> NewNamespace() { return New<Namespace>(); }

}  // namespace tabletop::workloads
