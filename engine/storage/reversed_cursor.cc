#include "engine/storage/reversed_cursor.h"

#include <utility>

namespace tabletop::storage {

ReversedCursor::ReversedCursor(std::unique_ptr<LayerCursor> layer) : layer_(std::move(layer)) {
  layer_->JumpBefore(layer_->rows().end);
  Settle();
}

void ReversedCursor::Next() {
  layer_->Next();
  Settle();
}

void ReversedCursor::Seek(const Key& target) {
  layer_->Seek(target);
  Settle();
}

void ReversedCursor::Jump(std::string_view row) {
  EnterRow(row);
  Settle();
}

Task<absl::Status> ReversedCursor::Load() {
  CO_RETURN_IF_ERROR(co_await layer_->Load());
  Settle();
  co_return absl::OkStatus();
}

void ReversedCursor::EnterRow(std::string_view key) {
  after_row_.assign(key).push_back('\0');
  in_row_ = true;
  layer_->set_end(after_row_);
  layer_->Jump(row());
}

void ReversedCursor::Settle() {
  while (!layer_->stalled()) {
    const Entry* found = layer_->entry();
    if (in_row_) {
      if (found != nullptr) return StandOn(found);
      in_row_ = false;
      layer_->JumpBefore(row());
    } else {
      if (found == nullptr || found->key.row < layer_->rows().start) return StandOn(nullptr);
      EnterRow(found->key.row);
    }
  }
  Stall();
}

}  // namespace tabletop::storage
