#pragma once

#include <map>
#include <memory>
#include <string>

#include "engine/runtime/task.h"
#include "nodes/files/client/layout.h"

namespace tabletop::files {

class Channel;

// A sealed file. Any number of reads may be under way at once; the reader must outlive them.
class Reader {
 public:
  Reader(Channel& channel, std::string path, Layout layout);

  const std::string& path() const { return path_; }
  ByteCount size() const { return layout_->size; }
  // Where its bytes were last known to be. The reference lasts until the caller next waits.
  const Layout& layout() const { return *layout_; }

  // Exactly those bytes, from the nearest replica that can vouch for them. OUT_OF_RANGE if they pass the end; NOT_FOUND
  // if the file is found to have been removed. DATA_LOSS if no current replica is left, and UNAVAILABLE if none
  // answered within `Settings::patience`; both name the chunk. From then on a read of that chunk checks just once,
  // until one succeeds.
  Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length);

 private:
  // Why no source gave the bytes.
  enum class Trouble {
    kOutOfReach,
    kRefused,  // By all the known sources.
    kLost,     // There are no others.
  };

  Task<absl::StatusOr<std::string>> ReadExtent(size_t index, ByteCount offset, ByteCount length);
  Task<absl::StatusOr<std::string>> TrySources(Extent& extent, ByteCount offset, ByteCount length, Duration timeout);
  Task<absl::Status> Refresh(bool fears_loss, Time deadline);
  absl::Status Unreadable(const Extent& extent, bool lost) const;

  Channel& channel_;
  std::string path_;
  std::shared_ptr<Layout> layout_;      // A read keeps the one that it is using.
  std::map<size_t, Trouble> given_up_;  // By extent.
};

}  // namespace tabletop::files
