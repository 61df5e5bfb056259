#include "nodes/gateway/statuses.h"

#include "engine/runtime/describe.h"

namespace tabletop::gateway {

absl::Status At(std::string_view place, const absl::Status& status) {
  return {status.code(), fmt::format("{}: {}", place, MessageOf(status))};
}

std::string Cite(std::string_view text) { return Quote(text.substr(0, 200)); }

// A table's name has no space, so the message of a missing table never has these words.
bool IsMissingFamily(const absl::Status& status) {
  return absl::IsNotFound(status) && MessageOf(status).find("no column family") != std::string_view::npos;
}

absl::Status ForClient(absl::Status status, bool unrepeatable) {
  if (IsMissingFamily(status)) return At("Requested column family not found", status);  // Clients match this text.
  if (!unrepeatable || !absl::IsDeadlineExceeded(status)) return status;
  return absl::UnknownError(fmt::format("outcome unknown: {}", MessageOf(status)));
}

}  // namespace tabletop::gateway
