#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "engine/runtime/loop.h"

namespace tabletop::tablet {

// How busy a tablet has lately been, and in which rows. It starts at nothing, and needs no timer.
class LoadMeter {
 public:
  // A request's weight falls by a factor of e in this time, so the rate takes a few of these to settle.
  static constexpr Duration kMemory = 2s;

  explicit LoadMeter(Loop& loop) : loop_(loop), decayed_(loop.Now()) {}

  void Count(std::string_view row);

  // Requests a second.
  double Rate() const;
  // A row such that about half of the recent requests were for rows before it. Nothing if there were too few to tell,
  // or if one row took so many that no split would help.
  std::optional<std::string> HalvingKey() const;

  // Moves the share of the rows before `key` to `left`, which has counted nothing.
  void GiveAway(std::string_view key, LoadMeter& left);

 private:
  double WeightAt(Time now) const;

  Loop& loop_;
  Time decayed_;  // When weight_ was last brought up to date, and a row sampled.
  double weight_ = 0;
  std::deque<std::string> samples_;  // Oldest first.
};

}  // namespace tabletop::tablet
