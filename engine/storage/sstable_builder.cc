#include "engine/storage/sstable_builder.h"

#include <utility>

#include "engine/runtime/check.h"
#include "engine/runtime/codec.h"
#include "engine/storage/bloom_filter.h"

namespace tabletop::storage {
namespace {

constexpr size_t kMaxLandmarks = 32;

}  // namespace

void SstableBuilder::Add(const Entry& entry) {
  TT_CHECK(row_hashes_.empty() || block_.last() < entry.key);
  // Cutting before an entry that does not fit keeps a large value from weighing on reads of its neighbours.
  if (block_.bytes().size() + entry.Size() > block_size_) EndBlock();
  if (block_.bytes().empty()) bounds_.Add({{entry.key.row}});
  if (row_hashes_.empty() || entry.key.row != block_.last().row) StartRow(entry.key.row);
  block_.Add(entry);
  directory_.data_bytes += entry.Size();
}

void SstableBuilder::StartRow(std::string_view row) {
  row_hashes_.push_back(HashRow(row));
  row_position_ = directory_.data_bytes;
  std::vector<Landmark>& landmarks = directory_.landmarks;
  if (!landmarks.empty() && row_position_ - landmarks.back().position < landmark_gap_) return;
  landmarks.push_back({std::string(row), row_position_});
  if (landmarks.size() > kMaxLandmarks) ThinLandmarks();
}

// The file's size is not known in advance, so the gap between landmarks grows with it.
void SstableBuilder::ThinLandmarks() {
  landmark_gap_ = 2 * row_position_ / kMaxLandmarks;
  std::vector<Landmark> kept;
  for (Landmark& landmark : directory_.landmarks) {
    if (kept.empty() || landmark.position - kept.back().position >= landmark_gap_) kept.push_back(std::move(landmark));
  }
  directory_.landmarks = std::move(kept);
}

void SstableBuilder::EndBlock() {
  if (block_.bytes().empty()) return;
  Pack(output_, block_.bytes(), file_size(), compression_level_);
  bounds_.Add({block_.last()});
  directory_.block_ends.push_back(file_size());
  block_.Clear();
}

void SstableBuilder::Finish(Stamp last_stamp, std::string attachment) {
  EndBlock();
  if (!directory_.landmarks.empty() && directory_.landmarks.back().position != row_position_) {
    directory_.landmarks.push_back({std::string(block_.last().row), row_position_});
  }
  directory_.bounds = bounds_.bytes();
  directory_.filter = BuildFilter(row_hashes_);
  directory_.last_stamp = last_stamp;
  directory_.attachment = std::move(attachment);
  const ByteCount directory_offset = file_size();
  Pack(output_, Encode(directory_), directory_offset, /*compression_level=*/0);
  AppendFooter(output_, directory_offset);
}

std::string SstableBuilder::TakeOutput() {
  taken_ += output_.size();
  return std::exchange(output_, {});
}

}  // namespace tabletop::storage
