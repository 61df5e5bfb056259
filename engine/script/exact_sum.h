#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "engine/runtime/fields.h"

namespace tabletop::script {

using Number = std::variant<int64_t, double>;

// So that no sum can overflow.
inline constexpr double kLargestNumber = 1e280;

// A sum that is rounded only when it is read, and so does not depend on the order or grouping of its terms.
struct ExactSum {
  // No larger than kLargestNumber.
  void Add(Number term);
  void Add(const ExactSum& other);
  // An integer if every term was one, and the sum fits. Otherwise the nearest float.
  Number Total() const;

  std::vector<double> parts;  // They add up to it exactly. Each lies wholly below the last bit of the next.
  bool has_floats = false;
  TT_FIELDS(parts, has_floats);
};

}  // namespace tabletop::script
