#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "engine/storage/layers.h"
#include "engine/storage/memtable.h"

namespace tabletop::storage {

// A tablet as it is now, whatever is applied to its last memtable later.
class Snapshot {
 public:
  explicit Snapshot(std::shared_ptr<const Layers> layers)
      : layers_(std::move(layers)), visible_(layers_->memtables.back()->Pin()) {}
  Snapshot(Snapshot&&) = default;
  ~Snapshot() {
    if (layers_) layers_->memtables.back()->Unpin();
  }

  const Layers& layers() const { return *layers_; }
  std::shared_ptr<const Schema> ShareSchema() const { return {layers_, &layers_->schema}; }
  // How many entries the last memtable had been given.
  uint64_t visible() const { return visible_; }

 private:
  std::shared_ptr<const Layers> layers_;
  uint64_t visible_;
};

}  // namespace tabletop::storage
