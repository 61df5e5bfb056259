#pragma once

#include <string>
#include <vector>

#include "nodes/client/upkeep_messages.h"

namespace tabletop::tablet {

// One segment of a commit log, in memory and sorted by table and row, so that each tablet's records lie together.
class SortedSegment {
 public:
  // DATA_LOSS if any record is damaged. One that is cut off at the end was never acknowledged, and is left out.
  static absl::StatusOr<SortedSegment> Sort(std::string bytes);

  ByteCount memory() const { return memory_; }

  // The records that the request asks for, until they reach `limit` bytes.
  absl::StatusOr<client::LogSliceRequest::Reply> Slice(const client::LogSliceRequest& request, ByteCount limit) const;

 private:
  struct Record {
    TableId table;
    std::string row;
    ByteCount offset = 0;
    ByteCount length = 0;

    auto operator<=>(const Record&) const = default;
  };

  std::string bytes_;
  std::vector<Record> records_;
  ByteCount memory_ = 0;
};

}  // namespace tabletop::tablet
