// A struct of options lists its keys once, with their limits. Reading, checking and writing them follow from that.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/runtime/units.h"

namespace tabletop {

// One key, bound to the variable that holds its value:
//
//   std::vector<Setting> List() { return {{"session_lease", Bounded{&session_lease, 500ms, 10min}}, ...}; }
template <typename T>
struct Bounded {
  T* value;
  std::type_identity_t<T> least;
  std::type_identity_t<T> most;
};

struct Choice {
  std::string* value;
  std::vector<std::string_view> choices;  // Empty allows any text.
};

struct Setting {
  std::string_view name;
  std::variant<Bounded<Duration>, Bounded<ByteCount>, Bounded<int64_t>, Bounded<double>, bool*, Choice> slot;

  // Sets the variable from text such as "4s", "64KiB", "0.5" or "true". The error says what would be right.
  absl::Status Parse(std::string_view text) const;
  // The value, in a form that Parse reads.
  std::string Format() const;
};

// `; did you mean "x"?` for the closest of `known`, or a list of them when none is close.
std::string Suggest(std::string_view mistaken, const std::vector<std::string_view>& known);

}  // namespace tabletop
