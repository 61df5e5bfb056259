// What the workloads of the lock cell and of the file service share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/workloads/actor.h"
#include "scenarios/workloads/connection.h"

namespace tabletop::workloads {

// Each row is a file, "/TABLE/KEY". A few rows share a folder, so that one call can touch several.
class FileWorkload : public Workload {
 public:
  std::string KeyOf(int64_t row) const override;

 protected:
  // The rows in [first, end).
  struct Folder {
    std::string path;
    int64_t first = 0;
    int64_t end = 0;
  };
  // A file that was found in a folder.
  struct Sighting {
    std::string name;
    history::Value value;  // Null if only the name was told.
  };

  // "/TABLE/NAME".
  static std::string PathOf(Actor& actor, std::string_view name);
  std::string PathOf(Actor& actor, int64_t row) const { return PathOf(actor, KeyOf(row)); }
  Folder FolderOf(Actor& actor, int64_t row) const;
  // Fills in a scan of a folder. Its other rows were seen as null.
  static void Enter(const std::vector<Sighting>& sightings, std::span<history::Operation> scan);

  // Refuses a `value_size` above the service's limit.
  absl::Status LimitValues(ByteCount most) const;
};

// OK if `outcome` has the code `wanted`. Else it is the same outage, or an error that starts with `call`.
absl::Status Expect(Service service, std::string_view call, const absl::Status& outcome, absl::StatusCode wanted);

template <typename T>
Task<absl::Status> StatusOf(Task<absl::StatusOr<T>> call) {
  co_return (co_await call).status();
}

// Stores what `call` gives, if it succeeds.
template <typename T>
Task<absl::Status> Keep(T& kept, Task<absl::StatusOr<T>> call) {
  CO_ASSIGN_OR_RETURN(kept, co_await call);
  co_return absl::OkStatus();
}

}  // namespace tabletop::workloads
