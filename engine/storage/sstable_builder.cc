#include "engine/storage/sstable_builder.h"

#include <algorithm>
#include <utility>

#include "engine/runtime/check.h"
#include "engine/runtime/codec.h"
#include "engine/storage/bloom_filter.h"
#include "engine/storage/packing.h"

namespace tabletop::storage {
namespace {

constexpr size_t kMaxLandmarks = 32;
// Each block repeats its row's key three times, so it is made at least this many keys long.
constexpr size_t kKeysPerBlock = 8;

}  // namespace

void SstableBuilder::StartSection(const LocalityGroup& group) {
  section_ = std::make_unique<OpenSection>();
  section_->group = group;
  section_->index = {.start = file_size(), .in_memory = group.in_memory};
}

void SstableBuilder::Add(const Entry& entry) {
  OpenSection& section = *section_;
  const Key& key = entry.key;
  TT_CHECK(section.row_hashes.empty() || section.block.last() < key);
  // Cutting before an entry that does not fit keeps a large value from weighing on reads of its neighbours.
  const ByteCount block_size = std::max<ByteCount>(section.group.block_size, kKeysPerBlock * key.row.size());
  if (section.block.bytes().size() + entry.Size() > block_size) EndBlock();
  if (section.block.bytes().empty()) section.bounds.Add({{key.row}});
  if (section.row_hashes.empty() || key.row != section.block.last().row) section.StartRow(key.row);
  section.block.Add(entry);
  section.families.Insert(key.family);
  section.index.data_bytes += entry.Size();
  ++(key.kind == Kind::kCell ? directory_.cells : directory_.tombstones);
  if (entry.Uncovers()) uncovering_rows_.push_back(section.row_hashes.back());
  if (entry.Trims()) section.trimmed_rows.push_back(section.row_hashes.back());
}

void SstableBuilder::OpenSection::StartRow(std::string_view row) {
  row_hashes.push_back(HashRow(row));
  row_position = index.data_bytes;
  if (!index.landmarks.empty() && row_position - index.landmarks.back().position < landmark_gap) return;
  index.landmarks.push_back({std::string(row), row_position});
  if (index.landmarks.size() > kMaxLandmarks) ThinLandmarks();
}

// The section's size is not known in advance, so the gap between landmarks grows with it.
void SstableBuilder::OpenSection::ThinLandmarks() {
  landmark_gap = 2 * row_position / kMaxLandmarks;
  std::vector<Landmark> kept;
  for (Landmark& landmark : index.landmarks) {
    if (kept.empty() || landmark.position - kept.back().position >= landmark_gap) kept.push_back(std::move(landmark));
  }
  index.landmarks = std::move(kept);
}

void SstableBuilder::EndBlock() {
  OpenSection& section = *section_;
  if (section.block.bytes().empty()) return;
  Pack(output_, section.block.bytes(), file_size(), section.group);
  section.bounds.Add({section.block.last()});
  section.index.block_ends.push_back(file_size());
  section.block.Clear();
}

void SstableBuilder::EndSection() {
  EndBlock();
  const std::unique_ptr<OpenSection> section = std::move(section_);
  SectionIndex& index = section->index;
  if (index.block_ends.empty()) return;
  if (index.landmarks.back().position != section->row_position) {
    index.landmarks.push_back({std::string(section->block.last().row), section->row_position});
  }
  index.families.assign(section->families.begin(), section->families.end());
  index.bounds = section->bounds.bytes();
  if (section->group.bloom_filter) index.filter = BuildFilter(section->row_hashes);
  index.trimmed_rows = BuildFilter(section->trimmed_rows);
  directory_.sections.push_back(std::move(index));
}

void SstableBuilder::Finish(Stamp last_stamp, std::string attachment) {
  directory_.uncovering_rows = BuildFilter(uncovering_rows_);
  directory_.last_stamp = last_stamp;
  directory_.attachment = std::move(attachment);
  const ByteCount directory_offset = file_size();
  Pack(output_, Encode(directory_), directory_offset, {.compression = Compression::kNone});
  AppendFooter(output_, directory_offset);
}

std::string SstableBuilder::TakeOutput() {
  taken_ += output_.size();
  return std::exchange(output_, {});
}

}  // namespace tabletop::storage
