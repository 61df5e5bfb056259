#include "scenarios/workloads/cell_register.h"

#include <fmt/core.h>

#include <array>

#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

using HandleCall = absl::FunctionRef<Task<absl::Status>(lock::Handle&)>;

// A handle stays with a file that was removed, so its NOT_FOUND says nothing of the path. This one's does.
Task<absl::Status> ThroughHandle(Standing& standing, std::string path, HandleCall call) {
  for (;; standing.Drop(path)) {
    CO_ASSIGN_OR_RETURN(lock::Handle * handle, co_await standing.Open(path));
    const absl::Status status = co_await call(*handle);
    if (!absl::IsNotFound(status)) co_return status;
  }
}

Task<absl::StatusOr<lock::Node>> FetchNode(Standing& standing, std::string path, double way) {
  if (way < 0.6) co_return co_await standing.session().Read(path);
  if (way < 0.8) co_return co_await standing.client().Read(path);
  lock::Node node;
  CO_RETURN_IF_ERROR(
      co_await ThroughHandle(standing, path, [&](lock::Handle& file) { return Keep(node, file.Read()); }));
  co_return node;
}

Task<absl::Status> CreateNode(Standing& standing, std::string path, std::string contents) {
  return StatusOf(standing.session().OpenNode(
      std::move(path), {.create = lock::OpenOptions::Create::kNew, .contents = std::move(contents), .parents = true}));
}

Task<absl::Status> WriteNode(Standing& standing, std::string path, std::string contents, lock::Condition condition) {
  co_return co_await ThroughHandle(standing, path,
                                   [&](lock::Handle& file) { return StatusOf(file.Write(contents, condition)); });
}

Task<absl::Status> WriteOrCreateNode(Standing& standing, std::string path, std::string contents) {
  for (;;) {
    absl::Status status = co_await WriteNode(standing, path, contents, {});
    if (absl::IsNotFound(status)) status = co_await CreateNode(standing, path, contents);
    if (!absl::IsAlreadyExists(status)) co_return status;
  }
}

Task<absl::Status> DeleteNode(Standing& standing, std::string path, lock::Condition condition) {
  co_return co_await ThroughHandle(standing, path, [&](lock::Handle& file) { return file.Delete(condition); });
}

// By name, with their contents if those are known.
using Files = std::vector<std::pair<std::string, std::optional<std::string>>>;

// A name alone could be explained by any write of unknown outcome, which would make the search for an order slow.
Task<absl::StatusOr<Files>> ReadChildren(Standing& standing, std::string folder) {
  CO_ASSIGN_OR_RETURN(const std::vector<lock::Child> children, co_await standing.session().ReadDirectory(folder));
  Files files;
  for (const lock::Child& child : children) {
    const absl::StatusOr<lock::Node> node = co_await standing.session().Read(fmt::format("{}/{}", folder, child.name));
    if (!node.ok() && !absl::IsNotFound(node.status())) co_return node.status();
    files.emplace_back(child.name, node.ok() ? std::optional(node->contents) : std::nullopt);
  }
  co_return files;
}

Task<absl::StatusOr<Files>> ListFiles(Standing& standing, std::string folder) {
  CO_ASSIGN_OR_RETURN(const lock::Listing listing, co_await standing.client().List(folder));
  Files files;
  files.reserve(listing.entries.size());
  for (const lock::Listing::Entry& file : listing.entries) files.emplace_back(file.name, file.contents);
  co_return files;
}

// Ends a compare-and-set. Each of these errors says that the file is not as it was seen.
void EndSwap(Actor& actor, history::Operation& swap, const absl::Status& status) {
  swap.matched = status.ok();
  const bool differs = absl::IsAborted(status) || absl::IsAlreadyExists(status) || absl::IsNotFound(status);
  actor.End(differs ? absl::OkStatus() : status);
}

}  // namespace

std::vector<Setting> CellRegister::List() {
  std::vector<Setting> keys = CellWorkload::List();
  keys.push_back({"reads", Bounded{&reads_, 0, 1}});
  return keys;
}

void CellRegister::Randomize(Random& random, Duration duration, int64_t operations) {
  CellWorkload::Randomize(random, duration, operations);
  reads_ = random.Pick(std::array{0.4, 0.6, 0.9});
}

Task<> CellRegister::Act(Actor& actor, Desk& desk) const {
  Random& random = actor.random();
  const int64_t row = actor.PickRow();
  const bool changes = !random.Chance(reads_);
  if (changes && random.Chance(0.5)) co_return co_await Write(actor, desk.own, row);
  if (!changes && random.Chance(0.1)) co_return co_await Survey(actor, desk.own, FolderOf(actor, row));

  const double way = random.Fraction();
  const auto seen = co_await Observe(actor, row, actor.InTime(FetchNode(desk.own, NameOf(actor, row), way)));
  if (!changes || !seen) co_return;
  // A second try, with the same generation, should fail to match.
  for (int tries = random.Chance(0.2) ? 2 : 1; tries > 0; --tries) {
    const bool removes = seen->value && WantsDelete(actor);
    co_await (removes ? Remove(actor, desk.own, row, *seen) : Swap(actor, desk.own, row, *seen));
  }
}

std::string CellRegister::NameOf(Actor& actor, int64_t row) const {
  return (actor.random().Chance(0.25) ? "/ls/local" : "") + PathOf(actor, row);
}

Task<> CellRegister::Survey(Actor& actor, Standing& standing, Folder folder) const {
  const std::span<history::Operation> scan = actor.Begin(history::Kind::kScan, folder.first, folder.end);
  const auto look = actor.random().Chance(0.7) ? ReadChildren : ListFiles;
  Files files;
  const absl::Status status = co_await actor.InTime(Keep(files, look(standing, folder.path)));
  std::vector<Sighting> sightings;
  sightings.reserve(files.size());
  for (const auto& [name, contents] : files) {
    sightings.push_back({name, contents ? actor.Decipher(*contents, scan.front()) : std::nullopt});
  }
  Enter(sightings, scan);
  actor.End(absl::IsNotFound(status) ? absl::OkStatus() : status);
}

Task<> CellRegister::Write(Actor& actor, Standing& standing, int64_t row) const {
  const std::string path = NameOf(actor, row);
  history::Operation& write = actor.Begin(history::Kind::kWrite, row);
  if (WantsDelete(actor)) {
    const absl::Status status = co_await actor.InTime(DeleteNode(standing, path, {}));
    if (absl::IsNotFound(status)) write.kind = history::Kind::kRead;
    co_return actor.End(absl::IsNotFound(status) ? absl::OkStatus() : status);
  }
  write.value = actor.NewLabel();
  actor.End(co_await actor.InTime(WriteOrCreateNode(standing, path, Fill(*write.value, options.value_size))));
}

// No label is written twice, so to expect a generation is to expect a value.
Task<> CellRegister::Swap(Actor& actor, Standing& standing, int64_t row, Seen seen) const {
  const std::string path = NameOf(actor, row);
  history::Operation& swap = actor.Begin(history::Kind::kCompareAndSet, row);
  swap.expected = seen.value;
  swap.value = actor.NewLabel();
  const std::string contents = Fill(*swap.value, options.value_size);
  Task<absl::Status> call = actor.random().Chance(0.5)
                                ? StatusOf(standing.client().Write(path, contents, seen.generation))
                            : seen.value ? WriteNode(standing, path, contents, {seen.generation})
                                         : CreateNode(standing, path, contents);
  EndSwap(actor, swap, co_await actor.InTime(std::move(call)));
}

Task<> CellRegister::Remove(Actor& actor, Standing& standing, int64_t row, Seen seen) const {
  const std::string path = NameOf(actor, row);
  history::Operation& swap = actor.Begin(history::Kind::kCompareAndSet, row);
  swap.expected = seen.value;
  if (actor.random().Chance(0.5)) {
    co_return EndSwap(actor, swap, co_await actor.InTime(DeleteNode(standing, path, {seen.generation})));
  }
  // This call also succeeds if the file is absent already.
  const absl::Status status = co_await actor.InTime(standing.client().Remove(path, seen.generation));
  if (status.ok()) swap.kind = history::Kind::kWrite;
  EndSwap(actor, swap, status);
}

std::unique_ptr<Workload> NewCellRegister() { return New<CellRegister>(); }

}  // namespace tabletop::workloads
