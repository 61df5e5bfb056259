// The framing of a commit log's records.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/status.h"

namespace tabletop::storage {

void AppendRecord(std::string& batch, std::string_view payload);

struct ParsedRecords {
  std::vector<std::string_view> payloads;  // Views of the bytes that were parsed.
  size_t consumed = 0;                     // Whatever follows is the start of a record that is cut off.
};

// DATA_LOSS if any record is damaged. Damage never passes for a cut, even in a length or in the last record.
absl::StatusOr<ParsedRecords> ParseRecords(std::string_view bytes);

}  // namespace tabletop::storage
