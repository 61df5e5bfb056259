#include "nodes/client/table.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/describe.h"

namespace tabletop::client {

Schema IndexSchema() { return {{{.id = {1}, .name = std::string(kTabletFamily), .max_versions = 1}}}; }

// ';' follows ':', so a table's last tablet, which has no end, sorts after its others.
std::string IndexKey(TableId table, std::string_view end) {
  return fmt::format("{:016x}{}{}", table.value, end.empty() ? ';' : ':', end);
}

KeyRange IndexRangeFrom(TableId table, std::string_view row) {
  return {IndexKey(table, KeyAfter(row)), KeyAfter(IndexKey(table, ""))};
}

absl::Status ValidateTableName(std::string_view name) {
  constexpr size_t kLongest = 200;
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.'; };
  if (!name.empty() && name.size() <= kLongest && std::ranges::all_of(name, allowed) && name[0] != '-' &&
      name[0] != '.') {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      fmt::format("{} cannot name a table; use 1 to {} letters, digits, '_', and (not first) '-' or '.'",
                  Quote(name.substr(0, kLongest)), kLongest));
}

}  // namespace tabletop::client
