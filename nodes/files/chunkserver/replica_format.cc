#include "nodes/files/chunkserver/replica_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "engine/runtime/codec.h"
#include "engine/runtime/hash.h"

namespace tabletop::files {
namespace {

constexpr std::string_view kReplicaPrefix = "chunk-";
constexpr uint16_t kRecordFormat = 1;

struct RecordHeader {
  uint64_t checksum = 0;  // Of the rest of the header and the payload.
  uint16_t format = kRecordFormat;
  uint16_t size = 0;
  uint32_t version = 0;
  uint32_t offset = 0;
  uint32_t durable = 0;

  // Where the record after this one starts, if this one is at `place`.
  RecordPlace After(RecordPlace place) const {
    return {offset + size, place.sector + static_cast<uint32_t>((sizeof *this + size + kSectorSize - 1) / kSectorSize)};
  }
};
static_assert(sizeof(RecordHeader) == 24);

// A read fetches and checks whole records, so they are kept short.
constexpr ByteCount kMaxPayload = 8 * kKiB - sizeof(RecordHeader);

// The seed makes a record worthless in another file, or elsewhere in its own.
uint64_t RecordChecksum(ChunkId chunk, uint32_t sector, std::string_view record) {
  return Checksum(record.substr(sizeof(uint64_t)), Mix(Scramble(chunk.value), sector));
}

// The header of the intact record that starts `skip` sectors into `bytes`, which start at the sector `first`.
std::optional<RecordHeader> RecordAt(ChunkId chunk, std::string_view bytes, uint32_t first, uint32_t skip) {
  if (bytes.size() < skip * kSectorSize + sizeof(RecordHeader)) return std::nullopt;
  bytes.remove_prefix(skip * kSectorSize);
  const auto header = LoadFixed<RecordHeader>(bytes);
  const ByteCount size = sizeof header + header.size;
  if (header.format != kRecordFormat || size > bytes.size()) return std::nullopt;
  if (header.checksum != RecordChecksum(chunk, first + skip, bytes.substr(0, size))) return std::nullopt;
  return header;
}

}  // namespace

std::string ReplicaName(ChunkId chunk) { return fmt::format("{}{}", kReplicaPrefix, chunk.value); }

std::optional<ChunkId> ParseReplicaName(std::string_view name) {
  if (!name.starts_with(kReplicaPrefix)) return std::nullopt;
  ChunkId chunk;
  std::from_chars(name.data() + kReplicaPrefix.size(), name.data() + name.size(), chunk.value);
  if (!chunk || ReplicaName(chunk) != name) return std::nullopt;
  return chunk;
}

std::string EncodeRecords(ChunkId chunk, std::string_view bytes, ByteCount durable, RecordIndex& index) {
  std::string records;
  records.reserve(bytes.size() + (bytes.size() / kMaxPayload + 1) * sizeof(RecordHeader));
  while (!bytes.empty()) {
    const RecordHeader header{.size = static_cast<uint16_t>(std::min(bytes.size(), kMaxPayload)),
                              .version = static_cast<uint32_t>(index.version.value),
                              .offset = index.end.offset,
                              .durable = static_cast<uint32_t>(durable)};
    const size_t start = records.size();
    AppendFixed(records, header);
    records += bytes.substr(0, header.size);
    StoreFixed(&records[start], RecordChecksum(chunk, index.end.sector, std::string_view(records).substr(start)));
    bytes.remove_prefix(header.size);
    index.records.push_back(index.end);
    index.end = header.After(index.end);
  }
  return records;
}

std::string DecodeRecords(ChunkId chunk, std::string_view records, RecordPlace first) {
  std::string bytes;
  for (RecordPlace next = first;;) {
    const std::optional<RecordHeader> header = RecordAt(chunk, records, first.sector, next.sector - first.sector);
    if (!header || header->offset != next.offset) return bytes;
    bytes += records.substr(next.position() - first.position() + sizeof *header, header->size);
    next = header->After(next);
  }
}

ReplicaScan ScanReplica(ChunkId chunk, std::string_view file) {
  ReplicaScan scan;
  RecordIndex& index = scan.index;
  for (uint32_t sector = 0; sector * kSectorSize < file.size();) {
    const std::optional<RecordHeader> header = RecordAt(chunk, file, 0, sector);
    if (!header) {
      ++sector;
      continue;
    }
    const RecordPlace next = header->After({.sector = sector});
    if (sector == index.end.sector && header->offset == index.end.offset) {
      index.version = {header->version};
      index.records.push_back(index.end);
      index.end = next;
    }
    scan.durable = std::max<ByteCount>(scan.durable, header->durable);
    sector = next.sector;
  }
  return scan;
}

}  // namespace tabletop::files
