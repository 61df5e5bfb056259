#include "engine/storage/packing.h"

#include <fmt/format.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>

#include "engine/runtime/codec.h"
#include "engine/runtime/hash.h"

namespace tabletop::storage {
namespace {

enum class Packing : uint8_t { kPlain, kZstd, kLz4 };

// Compression has a fixed cost that so few bytes never repay.
constexpr size_t kSmallestCompressed = 256;
// Above any block that the limits on cells and on block sizes allow.
constexpr ByteCount kLargestUnpacked = kGiB;
// The most that each format can make of a byte. A size that is claimed is held to that before any memory is taken.
constexpr ByteCount kZstdRatio = 32 * kKiB;
constexpr ByteCount kLz4Ratio = 255;

// A context costs more to make than a block does to compress, so each thread keeps its own. What one has been used
// for has no effect on what it gives next.
ZSTD_CCtx* Compressor() {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  return context.get();
}

ZSTD_DCtx* Decompressor() {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  return context.get();
}

// These two give how much of `room` they used, or 0 if it was too little.
size_t CompressZstd(std::span<char> room, std::string_view bytes, const LocalityGroup& group) {
  ZSTD_CCtx* context = Compressor();
  ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, group.zstd_level);
  if (group.long_range) ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
  const size_t size = ZSTD_compress2(context, room.data(), room.size(), bytes.data(), bytes.size());
  return ZSTD_isError(size) ? 0 : size;
}

size_t CompressLz4(std::span<char> room, std::string_view bytes) {
  StoreFixed(room.data(), static_cast<uint32_t>(bytes.size()));
  room = room.subspan(sizeof(uint32_t));
  const int size =
      LZ4_compress_default(bytes.data(), room.data(), static_cast<int>(bytes.size()), static_cast<int>(room.size()));
  return size <= 0 ? 0 : sizeof(uint32_t) + size;
}

std::optional<std::string> ExpandZstd(std::string_view body) {
  const ByteCount size = ZSTD_getFrameContentSize(body.data(), body.size());
  if (size > std::min(kLargestUnpacked, body.size() * kZstdRatio)) return std::nullopt;
  std::string bytes(size, '\0');
  if (ZSTD_decompressDCtx(Decompressor(), bytes.data(), size, body.data(), body.size()) != size) return std::nullopt;
  return bytes;
}

std::optional<std::string> ExpandLz4(std::string_view body) {
  if (body.size() < sizeof(uint32_t)) return std::nullopt;
  if (LoadFixed<uint32_t>(body) > std::min(kLargestUnpacked, body.size() * kLz4Ratio)) return std::nullopt;
  const auto size = static_cast<int>(LoadFixed<uint32_t>(body));
  body.remove_prefix(sizeof(uint32_t));
  std::string bytes(size, '\0');
  if (LZ4_decompress_safe(body.data(), bytes.data(), static_cast<int>(body.size()), size) != size) return std::nullopt;
  return bytes;
}

// Compresses only if that saves an eighth.
Packing AppendBody(std::string& out, std::string_view bytes, const LocalityGroup& group) {
  const bool lz4 = group.compression == Compression::kLz4;
  if ((lz4 || group.compression == Compression::kZstd) && bytes.size() >= kSmallestCompressed) {
    const size_t start = out.size();
    out.resize(start + bytes.size() - bytes.size() / 8);
    const std::span<char> room = std::span(out).subspan(start);
    const size_t size = lz4 ? CompressLz4(room, bytes) : CompressZstd(room, bytes, group);
    out.resize(start + size);
    if (size > 0) return lz4 ? Packing::kLz4 : Packing::kZstd;
  }
  out += bytes;
  return Packing::kPlain;
}

absl::Status DamagedBlock(ByteCount offset, std::string_view cause) {
  return absl::DataLossError(fmt::format("the SSTable's block at byte {} {}", offset, cause));
}

}  // namespace

void Pack(std::string& out, std::string_view bytes, ByteCount offset, const LocalityGroup& group) {
  const size_t start = out.size();
  const Packing packing = AppendBody(out, bytes, group);
  AppendFixed(out, packing);
  AppendFixed(out, Checksum(std::string_view(out).substr(start), offset));
}

absl::StatusOr<std::string> Unpack(std::string_view packed, ByteCount offset) {
  if (packed.size() < sizeof(Packing) + sizeof(uint64_t)) return DamagedBlock(offset, "is cut short");
  const std::string_view checked = packed.substr(0, packed.size() - sizeof(uint64_t));
  if (Checksum(checked, offset) != LoadFixed<uint64_t>(packed, checked.size())) {
    return DamagedBlock(offset, "fails its checksum");
  }
  const std::string_view body = checked.substr(0, checked.size() - sizeof(Packing));
  const auto packing = static_cast<Packing>(checked.back());
  if (packing == Packing::kPlain) return std::string(body);
  std::optional<std::string> bytes = packing == Packing::kLz4 ? ExpandLz4(body) : ExpandZstd(body);
  if (!bytes) return DamagedBlock(offset, "does not decompress");
  return *std::move(bytes);
}

}  // namespace tabletop::storage
