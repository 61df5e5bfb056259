#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "nodes/files/client/shadow.h"
#include "scenarios/workloads/actor.h"
#include "scenarios/workloads/tree_model.h"

namespace tabletop::workloads {

// A tree of files that is one client's alone, so that each call on it has only one right answer: a TreeModel's. Its
// snapshots stay as they were while their originals grow, and a shadow shows it as it was not too long ago.
class Estate {
 public:
  // Nothing may be at `root`. Its files get from `least_replicas` to `most_replicas`.
  Estate(std::string root, int64_t least_replicas, int64_t most_replicas);

  // Of each append.
  static ByteCount PieceSize(Actor& actor) {
    return std::min(actor.table().options().value_size, files::kMaxRecordSize);
  }

  const std::string& root() const { return root_; }
  size_t changes() const { return past_.size(); }

  // Makes one random change. After an error it is of no more use. Any but an outage is a wrong answer.
  Task<absl::Status> Change(Actor& actor);
  // Compares some of it with the model.
  Task<absl::Status> Inspect(Actor& actor);

 private:
  // The least that one clock can measure of what another has, while both are within the fault budget.
  static constexpr double kSlowestClockRatio = 0.97;

  // The files as they were, until a change that was acknowledged at `ended`.
  struct Era {
    ModelTree files;
    Time ended;
  };

  std::string PickFolder(Random& random) const;
  std::string PickFile(Random& random) const;
  Task<absl::Status> Create(Actor& actor, std::string path);
  Task<absl::Status> Grow(Actor& actor, std::string path, ModelFile& file);
  Task<absl::Status> Finish(Actor& actor, std::string path, ModelFile& file);
  Task<absl::Status> Rearrange(Actor& actor);
  Task<absl::Status> Discard(Actor& actor, std::string path);
  Task<absl::Status> SortTrash(Actor& actor, std::string path);
  absl::Status UnlessTrashExpired(Actor& actor, absl::Status status) const;

  Task<absl::Status> CompareListing(Actor& actor);
  Task<absl::Status> CompareTrash(Actor& actor);
  Task<absl::Status> CompareFile(Actor& actor, std::string path, const ModelFile& file);
  Task<absl::Status> CompareShadowListing(Actor& actor, files::Shadow& shadow);
  Task<absl::Status> CompareShadowFile(Actor& actor, files::Shadow& shadow, std::string path, files::FileKind kind);
  std::vector<const ModelTree*> TreesSince(Time asked, Duration staleness);

  std::string root_;
  int64_t least_replicas_;
  int64_t most_replicas_;
  TreeModel model_;
  std::vector<Era> past_;
  std::map<files::WriterId, std::unique_ptr<files::Writer>> writers_;  // Of its open files of bytes.
  Time trash_since_ = kNever;                                          // When the oldest Delete in the trash began.
};

// A file's writer is made from its label, so a listing tells which file is which.
files::WriterId WriterOf(std::string_view label);
std::string LabelOf(files::WriterId writer);

}  // namespace tabletop::workloads
