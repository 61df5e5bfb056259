#include "engine/storage/sstable_format.h"

#include <fmt/format.h>
#include <zstd.h>

#include <memory>

#include "engine/runtime/codec.h"
#include "engine/runtime/hash.h"

namespace tabletop::storage {
namespace {

enum class Packing : uint8_t { kPlain, kZstd };

// zstd has a fixed cost that so few bytes never repay.
constexpr size_t kSmallestCompressed = 256;
// Above any block that the limits on cells and on block_size allow.
constexpr ByteCount kLargestUnpacked = kGiB;

struct Footer {
  static constexpr uint32_t kMagic = 0x54535454;  // "TTST"
  static constexpr uint32_t kVersion = 1;

  uint64_t directory_offset;
  uint32_t version;
  uint32_t magic;
  uint64_t checksum;

  uint64_t ExpectedChecksum() const { return Mix(Mix(Scramble(directory_offset), version), magic); }
};
static_assert(sizeof(Footer) == kFooterSize);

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

// Appends `bytes` compressed, if that saves an eighth of them.
bool AppendCompressed(std::string& out, std::string_view bytes, int level) {
  if (level == 0 || bytes.size() < kSmallestCompressed) return false;
  const size_t start = out.size();
  const size_t room = bytes.size() - bytes.size() / 8;
  out.resize(start + room);
  const size_t size = ZSTD_compressCCtx(Compressor(), out.data() + start, room, bytes.data(), bytes.size(), level);
  const bool fits = !ZSTD_isError(size);
  out.resize(fits ? start + size : start);
  return fits;
}

absl::Status DamagedBlock(ByteCount offset, std::string_view cause) {
  return absl::DataLossError(fmt::format("the SSTable's block at byte {} {}", offset, cause));
}

}  // namespace

void Pack(std::string& out, std::string_view bytes, ByteCount offset, int compression_level) {
  const size_t start = out.size();
  const bool compressed = AppendCompressed(out, bytes, compression_level);
  if (!compressed) out += bytes;
  AppendFixed(out, compressed ? Packing::kZstd : Packing::kPlain);
  AppendFixed(out, Checksum(std::string_view(out).substr(start), offset));
}

absl::StatusOr<std::string> Unpack(std::string_view packed, ByteCount offset) {
  if (packed.size() < sizeof(Packing) + sizeof(uint64_t)) return DamagedBlock(offset, "is cut short");
  const std::string_view checked = packed.substr(0, packed.size() - sizeof(uint64_t));
  if (Checksum(checked, offset) != LoadFixed<uint64_t>(packed, checked.size())) {
    return DamagedBlock(offset, "fails its checksum");
  }
  const std::string_view body = checked.substr(0, checked.size() - sizeof(Packing));
  if (static_cast<Packing>(checked.back()) == Packing::kPlain) return std::string(body);

  const ByteCount size = ZSTD_getFrameContentSize(body.data(), body.size());
  if (size > kLargestUnpacked) return DamagedBlock(offset, "is not zstd");
  std::string bytes(size, '\0');
  if (ZSTD_decompressDCtx(Decompressor(), bytes.data(), size, body.data(), body.size()) != size) {
    return DamagedBlock(offset, "does not decompress");
  }
  return bytes;
}

void AppendFooter(std::string& out, ByteCount directory_offset) {
  Footer footer{directory_offset, Footer::kVersion, Footer::kMagic};
  footer.checksum = footer.ExpectedChecksum();
  AppendFixed(out, footer);
}

absl::StatusOr<ByteCount> ParseFooter(std::string_view tail, ByteCount file_size) {
  const auto footer = tail.size() < kFooterSize ? Footer{} : LoadFixed<Footer>(tail, tail.size() - kFooterSize);
  if (footer.magic != Footer::kMagic) return absl::DataLossError("the file does not end as an SSTable does");
  if (footer.checksum != footer.ExpectedChecksum() || footer.directory_offset > file_size - kFooterSize) {
    return absl::DataLossError("the SSTable's footer is damaged");
  }
  if (footer.version != Footer::kVersion) {
    return absl::UnimplementedError(
        fmt::format("the SSTable has format version {}; use a newer release", footer.version));
  }
  return footer.directory_offset;
}

}  // namespace tabletop::storage
