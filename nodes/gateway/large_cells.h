#pragma once

#include "nodes/client/scanner.h"
#include "nodes/gateway/call.h"

namespace tabletop::gateway {

// Charges one read for its large cells, which a scanner gathers whole, a reply at a time.
class LargeCells {
 public:
  explicit LargeCells(Budgets& budgets) : gathered_(budgets.gathered_cells), outgoing_(budgets.outgoing_cells) {}

  // Scanner::Step, once there is room for it. The read has `backlog` bytes from earlier steps.
  Task<absl::StatusOr<client::Piece>> Step(client::Scanner& scanner, ByteCount backlog, const Call& call);
  // Call it whenever the read's backlog has changed, and before it waits for its client.
  void Hold(ByteCount backlog);

 private:
  Allowance::Share gathered_;
  Allowance::Share outgoing_;
  ByteCount unseen_ = 0;  // What the scanner has gathered.
};

}  // namespace tabletop::gateway
