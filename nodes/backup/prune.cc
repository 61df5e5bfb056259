#include <algorithm>
#include <ranges>

#include "nodes/backup/shelf.h"

namespace tabletop::backup {
namespace {

// Going by their indexes. A table that a whole backup lacks has been dropped, but only if its cluster once had it.
bool CanStandIn(const Summary& later, const Summary& old) {
  if (later.damaged) return false;
  const bool whole = !later.partial && !later.tables.empty();
  if (old.damaged) return whole;  // Nothing can be restored from it.
  return std::ranges::includes(later.tables, old.tables) || (whole && old.cluster && old.cluster == later.cluster);
}

class Pruner {
 public:
  Pruner(Shelf& shelf, size_t keep) : shelf_(shelf), keep_(keep) {}

  // Newest first, so that only backups which stay are relied on.
  Task<absl::StatusOr<Pruned>> Prune(const std::vector<Summary>& all) {
    CO_RETURN_IF_ERROR(co_await Check(kLatest));
    std::set<uint64_t> surplus;
    for (const Summary& old : std::views::reverse(all)) {
      CO_ASSIGN_OR_RETURN(const bool replaced, co_await HasStandIns(old));
      if (replaced) {
        surplus.insert(old.number);
      } else {
        kept_.push_back(old);
      }
    }
    CO_RETURN_IF_ERROR(co_await shelf_.Discard(surplus));
    co_return Pruned{surplus.size(), {damaged_.begin(), damaged_.end()}};
  }

 private:
  Task<absl::StatusOr<bool>> HasStandIns(const Summary& old) {
    std::vector<uint64_t> candidates;
    for (const Summary& later : kept_) {
      if (CanStandIn(later, old) && !damaged_.contains(later.number)) candidates.push_back(later.number);
    }
    if (candidates.size() < keep_) co_return false;
    size_t sound = 0;
    for (const uint64_t number : candidates) {
      const absl::Status checked = co_await Check(number);
      if (absl::IsDataLoss(checked)) {
        damaged_.insert(number);
        continue;
      }
      CO_RETURN_IF_ERROR(checked);
      if (++sound == keep_) co_return true;
    }
    co_return false;
  }

  // As Verify, but a sound file that backups share is read once.
  Task<absl::Status> Check(uint64_t number) {
    CO_ASSIGN_OR_RETURN(const Index index, co_await shelf_.Load(number));
    for (const auto& [path, data] : index.data) {
      if (sound_files_.contains({data.name, data.checksum})) continue;
      CO_RETURN_IF_ERROR(co_await shelf_.Read(data));
      sound_files_.emplace(data.name, data.checksum);
    }
    co_return absl::OkStatus();
  }

  Shelf& shelf_;
  size_t keep_;
  std::vector<Summary> kept_;
  std::set<uint64_t> damaged_;
  std::set<std::pair<std::string, uint64_t>> sound_files_;  // Names and checksums.
};

}  // namespace

Task<absl::StatusOr<Pruned>> Prune(Disk& directory, size_t keep) {
  if (keep == 0)
    co_return absl::InvalidArgumentError("keep at least one backup; to be rid of all, remove the directory");
  CO_ASSIGN_OR_RETURN(Shelf shelf, co_await Shelf::Open(directory, Shelf::Use::kWrite));
  CO_ASSIGN_OR_RETURN(const std::vector<Summary> all, co_await List(directory));
  Pruner pruner(shelf, keep);
  co_return co_await pruner.Prune(all);
}

}  // namespace tabletop::backup
