#include "engine/model/row.h"

#include <fmt/format.h>

#include "engine/model/limits.h"
#include "engine/runtime/codec.h"

namespace tabletop {

const Cell* Row::Find(std::string_view family, std::string_view qualifier) const {
  for (const Cell& cell : cells) {
    if (cell.qualifier == qualifier && cell.family == family) return &cell;
  }
  return nullptr;
}

ByteCount Row::Size() const {
  ByteCount size = key.size();
  for (const Cell& cell : cells) size += cell.Size();
  return size;
}

absl::Status Validate(const ReadOptions& options, const Schema& schema) {
  if (options.families.size() > kMaxFamilies) {
    return absl::InvalidArgumentError(
        fmt::format("the read names {} column families, and the limit is {}; name each once", options.families.size(),
                    kMaxFamilies));
  }
  for (const std::string& family : options.families) RETURN_IF_ERROR(schema.Require(family).status());
  return options.filter ? Validate(*options.filter, schema) : absl::OkStatus();
}

std::string EncodeCounter(int64_t count) {
  std::string value;
  AppendFixed(value, __builtin_bswap64(count));
  return value;
}

absl::StatusOr<int64_t> DecodeCounter(std::string_view value) {
  if (value.size() != sizeof(int64_t)) {
    return absl::FailedPreconditionError(
        fmt::format("the cell holds {} bytes, but a counter is a big-endian number of exactly 8", value.size()));
  }
  return static_cast<int64_t>(__builtin_bswap64(LoadFixed<uint64_t>(value)));
}

}  // namespace tabletop
