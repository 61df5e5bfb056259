#include "engine/storage/log_record.h"

#include <fmt/format.h>

#include <cstdint>

#include "engine/runtime/check.h"
#include "engine/runtime/codec.h"
#include "engine/runtime/hash.h"

namespace tabletop::storage {
namespace {

// The header has a checksum of its own: without it, a length damaged upwards would look like a cut.
struct RecordHeader {
  static constexpr uint32_t kVersion = 1;

  uint32_t version;
  uint32_t length;
  uint32_t payload_checksum;
  uint32_t header_checksum;

  uint32_t ExpectedChecksum() const {
    return static_cast<uint32_t>(Mix(Mix(Scramble(version), length), payload_checksum));
  }
};

absl::Status DamagedRecord(size_t offset, std::string_view part) {
  return absl::DataLossError(fmt::format("the log record at byte {} has a damaged {}", offset, part));
}

}  // namespace

void AppendRecord(std::string& batch, std::string_view payload) {
  TT_CHECK(payload.size() <= UINT32_MAX);
  RecordHeader header{RecordHeader::kVersion, static_cast<uint32_t>(payload.size()),
                      static_cast<uint32_t>(Checksum(payload))};
  header.header_checksum = header.ExpectedChecksum();
  AppendFixed(batch, header);
  batch += payload;
}

absl::StatusOr<ParsedRecords> ParseRecords(std::string_view bytes) {
  ParsedRecords parsed;
  while (bytes.size() - parsed.consumed >= sizeof(RecordHeader)) {
    const auto header = LoadFixed<RecordHeader>(bytes, parsed.consumed);
    if (header.header_checksum != header.ExpectedChecksum()) return DamagedRecord(parsed.consumed, "header");
    if (header.version != RecordHeader::kVersion) {
      return absl::UnimplementedError(fmt::format(
          "the log record at byte {} has format version {}; use a newer release", parsed.consumed, header.version));
    }
    const std::string_view payload = bytes.substr(parsed.consumed + sizeof header, header.length);
    if (payload.size() < header.length) break;
    if (header.payload_checksum != static_cast<uint32_t>(Checksum(payload))) {
      return DamagedRecord(parsed.consumed, "payload");
    }
    parsed.payloads.push_back(payload);
    parsed.consumed += sizeof header + payload.size();
  }
  return parsed;
}

}  // namespace tabletop::storage
