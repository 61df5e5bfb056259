#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "engine/runtime/random.h"

namespace tabletop::faults {

// The simulator's side of engine/runtime/seam.h. While it lives, it decides this thread's planted bug and nudges.
class Switchboard {
 public:
  // `bug` may be empty. `nudges` gives, for each nudge that is on, the share of visits at which it fires.
  Switchboard(uint64_t seed, std::string bug, const std::map<std::string, double>& nudges = {});
  Switchboard(const Switchboard&) = delete;
  ~Switchboard();

  bool IsPlanted(std::string_view bug) const { return bug == bug_; }
  bool IsNudged(std::string_view nudge);
  // Nudges are legal but wasteful, so they end with the faults. The bug stays.
  void StopNudging() { nudges_.clear(); }

 private:
  struct Nudge {
    double rate;
    Random random;
  };

  std::string bug_;
  std::map<std::string, Nudge, std::less<>> nudges_;
  Switchboard* outer_;
};

}  // namespace tabletop::faults
