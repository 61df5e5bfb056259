#pragma once

#include <vector>

#include "engine/runtime/random.h"
#include "nodes/files/client/types.h"

namespace tabletop::files {

// Borrows an idle lane for one call, or starts one. A process thus has only as many lanes as it has had calls at once,
// and whoever remembers the last number in each can tell every repeat.
class Lane {
 public:
  Lane(std::vector<Serial>& idle, Random& random) : idle_(idle) {
    if (idle_.empty()) idle_.push_back({{random.Next()}});
    last_ = idle_.back();
    idle_.pop_back();
  }
  Lane(const Lane&) = delete;
  ~Lane() { idle_.push_back(last_); }

  Serial Next() { return {last_.lane, ++last_.number}; }

 private:
  std::vector<Serial>& idle_;
  Serial last_;
};

}  // namespace tabletop::files
