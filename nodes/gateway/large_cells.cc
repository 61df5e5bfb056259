#include "nodes/gateway/large_cells.h"

#include <algorithm>

namespace tabletop::gateway {
namespace {

// A read that has gathered less than this neither counts nor waits.
constexpr ByteCount kLargeCell = 3 * kMiB;

}  // namespace

Task<absl::StatusOr<client::Piece>> LargeCells::Step(client::Scanner& scanner, ByteCount backlog, const Call& call) {
  if (unseen_ >= kLargeCell) {
    outgoing_.Resize(0);
    gathered_.Resize(backlog + unseen_);
    co_await outgoing_.AwaitRoom();
    co_await gathered_.AwaitRoom();
  }
  absl::StatusOr<client::Piece> piece = co_await scanner.Step(call.Deadline());
  // A reply that ends one cell may begin the next.
  unseen_ = piece.ok() && piece->rows.empty() ? scanner.gathered() : 0;
  co_return piece;
}

void LargeCells::Hold(ByteCount backlog) {
  const bool completed = unseen_ == 0 && gathered_.bytes() > 0;
  if (completed) gathered_.Resize(0);
  outgoing_.Resize(completed ? backlog : std::min(outgoing_.bytes(), backlog));
}

}  // namespace tabletop::gateway
