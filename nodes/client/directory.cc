#include "nodes/client/directory.h"

namespace tabletop::client {
namespace {

constexpr const char* kDirectoryRoot = "/directory/";

template <typename Value>
absl::Status Gather(const lock::Listing& listing, std::vector<Entry<Value>>& entries) {
  const std::string_view prefix = std::string_view(Value::kDirectory).substr(std::string_view(kDirectoryRoot).size());
  for (const lock::Listing::Entry& file : listing.entries) {
    if (!file.name.starts_with(prefix)) continue;
    ASSIGN_OR_RETURN(entries.emplace_back(),
                     DecodeEntry<Value>(file.name.substr(prefix.size()), file.contents, file.generation));
  }
  return absl::OkStatus();
}

}  // namespace

Task<absl::StatusOr<Directory>> ReadDirectory(lock::Client& cell) {
  CO_ASSIGN_OR_RETURN(const lock::Listing listing, co_await cell.List(kDirectoryRoot));
  Directory directory;
  CO_RETURN_IF_ERROR(Gather(listing, directory.tables));
  CO_RETURN_IF_ERROR(Gather(listing, directory.snapshots));
  co_return directory;
}

}  // namespace tabletop::client
