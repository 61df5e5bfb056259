#include "engine/storage/block.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <array>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include "engine/runtime/codec.h"
#include "engine/storage/family_set.h"
#include "engine/storage/prefetch.h"

namespace tabletop::storage {
namespace {

// An entry's first byte is its kind and these. It leaves out the row or column that it shares with the one before.
constexpr uint8_t kKindMask = 3;
constexpr uint8_t kNewRow = 4;
constexpr uint8_t kNewColumn = 8;

constexpr size_t kEntriesPerWaypoint = 16;

void PutNumber(std::string& out, uint64_t number) { protozero::add_varint_to_buffer(&out, number); }

void PutText(std::string& out, std::string_view text) {
  PutNumber(out, text.size());
  out += text;
}

// These take from the front of `in`. Like protozero, they throw if it is too short.
std::string_view TakeBytes(std::string_view& in, uint64_t size) {
  if (size > in.size()) throw protozero::end_of_buffer_exception();
  const std::string_view bytes = in.substr(0, size);
  in.remove_prefix(size);
  return bytes;
}

[[gnu::always_inline]] inline uint64_t TakeNumber(std::string_view& in) {
  const char* next = in.data();
  const uint64_t number = protozero::decode_varint(&next, in.data() + in.size());
  in.remove_prefix(next - in.data());
  return number;
}

[[gnu::always_inline]] inline std::string_view TakeText(std::string_view& in) { return TakeBytes(in, TakeNumber(in)); }

template <typename Word>
Word TakeFixed(std::string_view& in) {
  return LoadFixed<Word>(TakeBytes(in, sizeof(Word)));
}

// `entry` holds the one before.
[[gnu::always_inline]] inline void TakeEntry(std::string_view& in, Entry& entry) {
  const auto flags = TakeFixed<uint8_t>(in);
  Key& key = entry.key;
  key.kind = static_cast<Kind>(flags & kKindMask);
  if (flags & kNewRow) key.row = TakeText(in);
  if (flags & kNewColumn) {
    key.family = {TakeNumber(in)};
    key.qualifier = TakeText(in);
  }
  key.timestamp = TakeFixed<Timestamp>(in);
  key.stamp.time = TakeFixed<uint64_t>(in);
  key.stamp.site = static_cast<uint32_t>(TakeNumber(in));
  entry.value = key.kind == Kind::kCell ? TakeText(in) : std::string_view();
  entry.oldest = key.kind == Kind::kColumnTombstone ? TakeFixed<Timestamp>(in) : 0;
}

bool IsWellFormed(const Key& key) {
  if (key.timestamp < 0 || (key.kind == Kind::kRowTombstone) != (key.family == kWholeRow)) return false;
  const bool spans_columns = key.kind == Kind::kRowTombstone || key.kind == Kind::kFamilyTombstone;
  return key.family != kPastFamilies && (!spans_columns || (key.qualifier.empty() && key.timestamp == kNewest));
}

}  // namespace

void BlockBuilder::Add(const Entry& entry) {
  const Key& key = entry.key;
  const bool new_row = bytes_.empty() || key.row != last_.row;
  const bool new_column = new_row || key.family != last_.family || key.qualifier != last_.qualifier;
  bytes_ += static_cast<char>(static_cast<uint8_t>(key.kind) | (new_row ? kNewRow : 0) | (new_column ? kNewColumn : 0));
  if (new_row) {
    PutText(bytes_, key.row);
    row_ = key.row;
  }
  if (new_column) {
    PutNumber(bytes_, key.family.value);
    PutText(bytes_, key.qualifier);
    qualifier_ = key.qualifier;
  }
  AppendFixed(bytes_, key.timestamp);
  AppendFixed(bytes_, key.stamp.time);
  PutNumber(bytes_, key.stamp.site);
  if (key.kind == Kind::kCell) PutText(bytes_, entry.value);
  if (key.kind == Kind::kColumnTombstone) AppendFixed(bytes_, entry.oldest);
  last_ = {row_, key.family, qualifier_, key.timestamp, key.kind, key.stamp};
}

absl::StatusOr<std::shared_ptr<const Block>> Block::Parse(std::string bytes, const Outline* outline) {
  auto block = std::make_shared<Block>();
  block->bytes_ = std::move(bytes);
  Entry entry;
  absl::InlinedVector<uint32_t, 256> rows;
  uint32_t column = 0;
  size_t in_row = 0;
  try {
    for (std::string_view rest = block->bytes_; !rest.empty();) {
      const std::string_view start = rest;
      const bool first = rows.empty();
      const Key before = entry.key;
      TakeEntry(rest, entry);
      const uint8_t news = start.front() & (kNewRow | kNewColumn);
      const bool new_row = news == (kNewRow | kNewColumn);
      if (!new_row && (first || news == kNewRow)) return absl::DataLossError("a block's entries are malformed");
      if (outline != nullptr) {
        const bool ascends = first     ? outline->after < entry.key && entry.key.row == outline->first_row
                             : new_row ? CompareBytes(before.row, entry.key.row) < 0
                                       : before < entry.key;
        if (!ascends || !IsWellFormed(entry.key)) return absl::DataLossError("a block's entries are out of order");
      }
      const auto offset = static_cast<uint32_t>(block->bytes_.size() - start.size());
      if (new_row) rows.push_back(offset);
      if (news & kNewColumn) column = offset;
      in_row = new_row ? 1 : in_row + 1;
      if (in_row % kEntriesPerWaypoint == 0) block->waypoints_.push_back({rows.back(), column, offset});
    }
  } catch (const protozero::exception&) {
    return absl::DataLossError("a block's entries are malformed");
  }
  if (outline != nullptr && (entry.key <=> outline->last) != 0) {
    return absl::DataLossError("a block does not end as the SSTable's directory says");
  }
  block->SetRows(rows);
  return block;
}

std::string_view Block::ReadAt(const Waypoint& waypoint, Entry& entry) const {
  std::string_view rest;
  for (const uint32_t offset : {waypoint.row, waypoint.column, waypoint.entry}) {
    rest = std::string_view(bytes_).substr(offset);
    TakeEntry(rest, entry);
  }
  return rest;
}

void Block::SetRows(std::span<const uint32_t> starts) {
  rows_.assign(starts.begin(), starts.end());
  index_ = RowIndex(rows_.size(), [this](size_t index) { return RowAt(index); });
}

std::string_view Block::RowAt(size_t index) const {
  std::string_view after_flags = FromRow(index).substr(1);
  return TakeText(after_flags);
}

size_t Block::RowsBefore(std::string_view row) const {
  Prefetch(rows_.data(), std::min<size_t>(rows_.size(), 128) * sizeof(uint32_t));
  return index_.CountBefore(row, [this](size_t index) { return RowAt(index); });
}

std::string_view Block::FromRow(size_t index) const {
  return std::string_view(bytes_).substr(index == rows_.size() ? bytes_.size() : rows_[index]);
}

std::shared_ptr<const Block> Block::Extract(std::string_view row) const {
  auto block = std::make_shared<Block>();
  if (const size_t index = RowsBefore(row); index < rows_.size() && RowAt(index) == row) {
    block->bytes_ = FromRow(index).substr(0, FromRow(index).size() - FromRow(index + 1).size());
    block->SetRows(std::array{uint32_t{0}});
  }
  return block;
}

BlockReader::BlockReader(std::shared_ptr<const Block> block) : block_(std::move(block)), rest_(block_->bytes_) {}

bool BlockReader::Next() {
  if (rest_.empty()) return false;
  std::string_view rest = rest_;  // In registers.
  TakeEntry(rest, entry_);
  rest_ = rest;
  return true;
}

bool BlockReader::Seek(const Key& target) {
  if (CompareBytes(entry_.key.row, target.row) != 0) {
    rest_ = block_->FromRow(block_->RowsBefore(target.row));
    LookAhead(256);
  }
  // The start of a row needs no more than that.
  if (target.family != kWholeRow) Approach(target);
  while (Next()) {
    if (entry_.key >= target) return true;
  }
  return false;
}

void BlockReader::Approach(const Key& target) {
  const auto past = std::ranges::partition_point(block_->waypoints_, [&](const Block::Waypoint& waypoint) {
    Entry entry;
    block_->ReadAt(waypoint, entry);
    return entry.key < target;
  });
  if (past == block_->waypoints_.begin() || past[-1].entry < block_->bytes_.size() - rest_.size()) return;
  rest_ = block_->ReadAt(past[-1], entry_);
}

bool BlockReader::JumpBefore(std::string_view row) {
  const size_t before = row.empty() ? block_->rows_.size() : block_->RowsBefore(row);
  if (before == 0) return false;
  rest_ = block_->FromRow(before - 1);
  return Next();
}

void BlockReader::LookAhead(ByteCount bytes) const { Prefetch(rest_.data(), std::min(bytes, rest_.size())); }

void BlockReader::Rewind() {
  rest_ = block_->bytes_;
  entry_ = {};
}

}  // namespace tabletop::storage
