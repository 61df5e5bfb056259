#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "engine/model/key_range.h"

namespace tabletop::client {

// A stamp's time for every row, which starts at 0 and only rises. Rows move in ranges, so it has few steps.
class Frontier {
 public:
  uint64_t At(std::string_view row) const;
  uint64_t Least(const KeyRange& range) const;
  // The first row of `range` that has that time.
  std::string FirstLeast(const KeyRange& range) const;
  // Its times within `range`, and 0 elsewhere.
  Frontier Within(const KeyRange& range) const;

  // Rows that have a later time keep it.
  void Raise(const KeyRange& range, uint64_t time);
  void Raise(const Frontier& other);

 private:
  std::map<std::string, uint64_t, std::less<>> steps_;  // Each holds up to the next, and differs from the one before.

 public:
  TT_FIELDS(steps_);
};

}  // namespace tabletop::client
