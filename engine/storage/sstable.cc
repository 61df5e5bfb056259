#include "engine/storage/sstable.h"

#include <algorithm>
#include <utility>

#include "engine/runtime/codec.h"
#include "engine/storage/packing.h"
#include "engine/storage/section.h"

namespace tabletop::storage {
namespace {

// A round trip costs more than this many bytes do.
constexpr ByteCount kFirstRead = 64 * kKiB;

}  // namespace

Sstable::Sstable(std::unique_ptr<Source> source) : source_(std::move(source)) {}
Sstable::~Sstable() = default;

Task<absl::StatusOr<std::shared_ptr<const Sstable>>> Sstable::Open(std::unique_ptr<Source> source, Cache& cache) {
  const std::shared_ptr<Sstable> sstable(new Sstable(std::move(source)));
  Source& file = *sstable->source_;
  const ByteCount size = file.size();
  const ByteCount tail_start = size - std::min(size, kFirstRead);
  CO_ASSIGN_OR_RETURN(Window tail, co_await Window::Read(file, tail_start, size, cache.counters()));
  CO_ASSIGN_OR_RETURN(const ByteCount offset, ParseFooter(tail.bytes, size));
  if (offset < tail_start) {
    CO_ASSIGN_OR_RETURN(Window head, co_await Window::Read(file, offset, tail_start, cache.counters()));
    head.bytes += tail.bytes;
    tail = std::move(head);
  }
  CO_ASSIGN_OR_RETURN(const std::string directory, Unpack(tail.View(offset, size - kFooterSize), offset));
  CO_ASSIGN_OR_RETURN(sstable->directory_, Decode<Directory>(directory));

  for (SectionIndex& index : std::exchange(sstable->directory_.sections, {})) {
    CO_ASSIGN_OR_RETURN(std::unique_ptr<Section> section,
                        Section::Open(std::move(index), offset, sstable->last_stamp(), file, cache));
    CO_RETURN_IF_ERROR(co_await section->Preload(tail));
    sstable->sections_.push_back(std::move(section));
  }
  co_return sstable;
}

ByteCount Sstable::BytesWithin(const KeyRange& range) const {
  ByteCount bytes = 0;
  for (const auto& section : sections_) bytes += section->BytesWithin(range);
  return bytes;
}

}  // namespace tabletop::storage
