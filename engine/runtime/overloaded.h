#pragma once

namespace tabletop {

// A visitor for a variant, made of one lambda for each alternative.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace tabletop
