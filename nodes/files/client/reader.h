#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/runtime/task.h"
#include "nodes/files/client/layout.h"

namespace tabletop::files {

class Channel;

// A sealed file. Any number of reads may be under way at once; the reader must outlive them.
class Reader {
 public:
  // With a `tolerance`, it asks shadows that are no more stale than that, and never the leader.
  Reader(Channel& channel, std::string path, Layout layout, std::optional<Duration> tolerance);

  // As it was opened.
  const std::string& path() const { return path_; }
  ByteCount size() const { return layout_.extents.empty() ? 0 : layout_.extents.back().end(); }
  // Where its bytes were last known to be.
  const Layout& layout() const { return layout_; }

  // Exactly those bytes, from the nearest replica that can vouch for them, or from the next if that is quicker.
  // OUT_OF_RANGE if they pass the end; NOT_FOUND if they are found to have been freed. DATA_LOSS if no current replica
  // is left, and UNAVAILABLE if none answered within `Settings::patience`; both name the chunk. From then on a read of
  // that chunk checks just once, until one succeeds.
  Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length);

 private:
  friend class RecordReader;

  // Why no source gave the bytes.
  enum class Trouble {
    kOutOfReach,
    kRefused,  // By all the known sources.
    kLost,     // There are no others.
  };

  size_t ExtentAt(ByteCount offset) const;
  Task<absl::StatusOr<std::string>> ReadExtent(size_t index, ByteCount offset, ByteCount length);
  Task<absl::StatusOr<bool>> Relocate(Extent& extent, bool fears_loss, Time deadline);
  absl::Status Unreadable(const Extent& extent, bool lost) const;

  // For a file of records, while no read is under way. If size() stays as it was, nothing more had been acknowledged.
  Task<absl::Status> Grow();
  Task<absl::StatusOr<ByteCount>> AskPrimary(const Extent& open);
  absl::Status Adopt(Extent extent);

  Channel& channel_;
  std::string path_;
  Layout layout_;
  std::optional<Duration> tolerance_;
  std::map<size_t, Trouble> given_up_;  // By extent.
};

}  // namespace tabletop::files
