#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scenarios/history/climb.h"
#include "scenarios/history/step.h"

namespace tabletop::history {

// One row's operations of unknown outcome that may yet take effect. There can be thousands, so the search never tries
// them all: it asks which of them could explain a value that a known operation needs.
class Unknowns {
 public:
  // Operations that would do the same, and so can stand in for each other.
  struct Group {
    Kind kind = Kind::kWrite;
    Token expected = kNull;
    Token value = kNull;

    auto operator<=>(const Group&) const = default;
  };

  // What a member of the group would do to one state, or to any if the effect is blind.
  struct Use {
    Group group;
    Effect effect;
  };

  // Steps come in order of start.
  void Add(const Step& step);
  // Forgets the group's first few members, which have surely taken effect.
  void Retire(const Group& group, int64_t count);

  bool empty() const { return members_.empty(); }
  // How many of the group had started by `time`.
  int64_t Started(const Group& group, Duration time) const;

  // What they can do towards `goal`.
  Climb ClimbTo(Token goal) const;
  // Whether one of them could leave the row holding `value`.
  bool MayWrite(const Value& value) const { return !Sources(value, INT64_MIN).empty(); }
  // Adds to `uses` every link of every chain that ends in one of `wanted`. No chain starts from a number less than
  // `lowest`, unless it writes that itself. Gives false if it stopped at `limit` links.
  bool FindLeadingTo(std::vector<Value> wanted, int64_t lowest, size_t limit, std::vector<Use>& uses) const;
  // Adds to `uses` each way to change `state` into something else.
  void FindLeaving(const Value& state, std::vector<Use>& uses) const;

 private:
  struct Members {
    Value expected;
    Value value;
    std::vector<Duration> starts;
  };

  // The values from which one member would make `value`, each with its use.
  std::vector<std::pair<Value, Use>> Sources(const Value& value, int64_t lowest) const;

  std::map<Group, Members> members_;
  std::set<std::pair<Token, Group>> by_written_;  // The writes and compare-and-sets.
  std::set<size_t> suffix_sizes_;
  int64_t size_ = 0;
  int64_t lowest_written_ = INT64_MAX;  // The least number that these can make, other than by counting up.
};

}  // namespace tabletop::history
