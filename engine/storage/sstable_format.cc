#include "engine/storage/sstable_format.h"

#include <fmt/format.h>

#include "engine/runtime/codec.h"
#include "engine/runtime/hash.h"

namespace tabletop::storage {
namespace {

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

}  // namespace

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
