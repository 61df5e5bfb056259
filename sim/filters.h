#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "engine/runtime/units.h"

namespace tabletop::sim {

using FilterId = Id<struct FilterTag>;

// Functions that may each change what happens to a message or a disk call. They apply in the order of their adding
// and are removed one by one, which is how overlapping faults compose. A filter must not add or remove another.
template <typename Subject>
class Filters {
 public:
  FilterId Add(std::function<void(Subject&)> filter) {
    filters_.emplace_back(last_ = last_.Next(), std::move(filter));
    return last_;
  }
  void Remove(FilterId id) {
    std::erase_if(filters_, [id](const auto& entry) { return entry.first == id; });
  }

  void Apply(Subject& subject) const {
    for (const auto& entry : filters_) entry.second(subject);
  }

 private:
  std::vector<std::pair<FilterId, std::function<void(Subject&)>>> filters_;
  FilterId last_;
};

}  // namespace tabletop::sim
