#include "scenarios/workloads/file_workload.h"

#include <fmt/core.h>

#include <algorithm>

namespace tabletop::workloads {
namespace {

constexpr int64_t kRowsPerFolder = 4;

}  // namespace

std::string FileWorkload::KeyOf(int64_t row) const {
  return fmt::format("d{:07}/{}", row / kRowsPerFolder, row % kRowsPerFolder);
}

std::string FileWorkload::PathOf(Actor& actor, std::string_view name) {
  return fmt::format("/{}/{}", actor.table().name(), name);
}

FileWorkload::Folder FileWorkload::FolderOf(Actor& actor, int64_t row) const {
  const std::string path = PathOf(actor, row);
  const int64_t first = row - row % kRowsPerFolder;
  return {path.substr(0, path.rfind('/')), first, std::min(first + kRowsPerFolder, options.rows)};
}

void FileWorkload::Enter(const std::vector<Sighting>& sightings, std::span<history::Operation> scan) {
  auto next = scan.begin();
  for (const Sighting& sighting : sightings) {
    next = std::find_if(next, scan.end(), [&](const auto& read) { return read.row.ends_with("/" + sighting.name); });
    if (next == scan.end()) {
      scan.front().flaw =
          fmt::format("its folder lists {}, which is repeated, out of order or made by nobody", Quote(sighting.name));
      return;
    }
    next->value = sighting.value;
    // To learn only that a row is not null is to fail to swap null for null.
    if (!sighting.value) next->kind = history::Kind::kCompareAndSet;
    ++next;
  }
}

absl::Status FileWorkload::LimitValues(ByteCount most) const {
  if (options.value_size <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("value_size: {} is too large for a {} workload; the limit is {}",
                                                FormatBytes(options.value_size), kind(), FormatBytes(most)));
}

absl::Status Expect(Service service, std::string_view call, const absl::Status& outcome, absl::StatusCode wanted) {
  if (outcome.code() == wanted) return absl::OkStatus();
  if (IsOutage(outcome, service)) return outcome;
  return absl::InternalError(
      fmt::format("{} should give {}, and gave {}", call, absl::StatusCodeToString(wanted), outcome.ToString()));
}

}  // namespace tabletop::workloads
