#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "engine/rpc/service.h"
#include "nodes/tablet/reading.h"
#include "nodes/tablet/tablet_map.h"

namespace tabletop::tablet {

// Answers one server's scans. Between rows it remembers nothing. It keeps a step's answer only when that cannot be had
// again (it is part of a wide row, whose snapshot is held too) or was slow enough to be asked for twice.
class Scans {
 public:
  // What is kept for a scan goes when its client has been silent for this long.
  static constexpr Duration kHoldTime = 10s;
  static constexpr size_t kMostHeld = 256;

  Scans(rpc::Endpoint& endpoint, const TabletMap& tablets);

 private:
  using Reply = client::ScanRequest::Reply;

  struct Scan {
    uint64_t step = 0;
    bool working = true;
    bool repeated = false;  // While it was working.
    Reply answer;
    std::optional<Reading> reading;
    client::HoldId hold;  // Nothing but this tells its snapshot from one that a late copy of the request took.
    Time expiry;
  };

  Task<absl::StatusOr<Reply>> OnScan(client::ScanRequest request);
  Task<absl::StatusOr<Reply>> OnMoreOfRow(const client::MoreOfRowRequest& request);

  Task<absl::StatusOr<Reply>> Begin(const client::ScanRequest& request, Scan& scan);
  absl::StatusOr<Reply> Repeat(Scan& scan, uint64_t step);
  absl::StatusOr<Reply> Conclude(client::ScanId id, absl::StatusOr<Reply> reply);
  Task<> ExpireScans();

  Env& env_;
  const TabletMap& tablets_;
  std::map<client::ScanId, Scan> scans_;           // One that is working is neither replaced nor removed.
  std::map<client::ScanId, std::string> cursors_;  // Only the planted bug keeps any.
  Flag kept_{env_};
  Scope scope_{env_};
  rpc::Service service_;
};

}  // namespace tabletop::tablet
