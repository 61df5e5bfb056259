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
static_assert(sizeof(RecordHeader) + kFullPayload == kFullRecordSize);

// Where the next record starts after `count` full ones.
RecordPlace AfterFullRecords(RecordPlace place, ByteCount count) {
  return {static_cast<uint32_t>(place.offset + count * kFullPayload),
          static_cast<uint32_t>(place.sector + count * kFullRecordSize / kSectorSize)};
}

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

void RecordIndex::Extend(RecordPlace next) {
  const bool follows_full_record = !runs.empty() && (end.offset - runs.back().offset) % kFullPayload == 0;
  if (!follows_full_record) runs.push_back(end);
  end = next;
}

RecordPlace RecordIndex::RecordWith(ByteCount offset) const {
  const RecordPlace run = *std::prev(std::ranges::upper_bound(runs, offset, {}, &RecordPlace::offset));
  return AfterFullRecords(run, (offset - run.offset) / kFullPayload);
}

ByteCount RecordIndex::EndOfRecordWith(ByteCount offset) const {
  const auto next_run = std::ranges::upper_bound(runs, offset, {}, &RecordPlace::offset);
  return std::min(RecordWith(offset).position() + kFullRecordSize,
                  (next_run == runs.end() ? end : *next_run).position());
}

std::string EncodeRecords(ChunkId chunk, std::string_view bytes, ByteCount durable, RecordIndex& index) {
  std::string records;
  records.reserve(bytes.size() + (bytes.size() / kFullPayload + 1) * sizeof(RecordHeader));
  while (!bytes.empty()) {
    const RecordHeader header{.size = static_cast<uint16_t>(std::min(bytes.size(), kFullPayload)),
                              .version = static_cast<uint32_t>(index.version.value),
                              .offset = index.end.offset,
                              .durable = static_cast<uint32_t>(durable)};
    const size_t start = records.size();
    AppendFixed(records, header);
    records += bytes.substr(0, header.size);
    StoreFixed(&records[start], RecordChecksum(chunk, index.end.sector, std::string_view(records).substr(start)));
    bytes.remove_prefix(header.size);
    index.Extend(header.After(index.end));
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

void ReplicaScan::Continue(ChunkId chunk, std::string_view bytes, bool reach_end) {
  const uint32_t first = sector;
  while ((sector - first) * kSectorSize + (reach_end ? 1 : kFullRecordSize) <= bytes.size()) {
    const std::optional<RecordHeader> header = RecordAt(chunk, bytes, first, sector - first);
    if (!header) {
      ++sector;
      continue;
    }
    const RecordPlace next = header->After({.sector = sector});
    if (sector == index.end.sector && header->offset == index.end.offset) {
      index.version = {header->version};
      index.Extend(next);
    }
    durable = std::max<ByteCount>(durable, header->durable);
    sector = next.sector;
  }
}

ReplicaScan ScanReplica(ChunkId chunk, std::string_view file) {
  ReplicaScan scan;
  scan.Continue(chunk, file, true);
  return scan;
}

std::optional<Contents> GlanceAtReplica(ChunkId chunk, std::string_view tail, uint32_t sector) {
  for (uint32_t skip = 0; skip * kSectorSize < tail.size(); ++skip) {
    const std::optional<RecordHeader> header = RecordAt(chunk, tail, sector, skip);
    if (header && skip * kSectorSize + sizeof *header + header->size == tail.size()) {
      return Contents{{header->version}, header->After({}).offset};
    }
  }
  return std::nullopt;
}

}  // namespace tabletop::files
