#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "engine/script/meter.h"

namespace tabletop::script {

// Lua's patterns. Lua's own matcher can backtrack for years inside one call; this one pays the Meter for each step.
// A malformed pattern raises a Lua error.
class Matcher {
 public:
  struct Match {
    size_t start;
    size_t end;
  };

  // If it `may_anchor`, a leading ^ ties a match to where its search begins.
  Matcher(lua_State* lua, std::string_view subject, std::string_view pattern, bool may_anchor);

  bool anchored() const { return anchored_; }
  // The first match at or after `from`. One that ends at `last_end`, where the one before it did, does not count.
  std::optional<Match> Search(size_t from, std::optional<size_t> last_end = std::nullopt);

  // These are of the latest match. With no captures in the pattern, the whole of the match is capture 0.
  int captures() const { return open_; }
  void PushCapture(int index) const;
  int PushCaptures() const;

 private:
  using End = std::optional<size_t>;
  struct Capture {
    enum class State { kUnfinished, kText, kPosition };
    State state;
    size_t start;
    size_t end;
  };

  // `at` is a place in the subject, and `item` one in the pattern. Each gives the end of a match of all the rest.
  End MatchRest(size_t at, size_t item);
  End MatchItems(size_t at, size_t item);
  End OpenCapture(size_t at, size_t item);
  End CloseCapture(size_t at, size_t item);
  End Repeat(size_t at, std::string_view single, size_t item);

  // These match one item, and move `item` past it.
  End MatchEscape(size_t at, size_t& item) const;
  End MatchBalanced(size_t at, char opening, char closing) const;
  // A character, class or set.
  std::string_view TakeSingle(size_t& item) const;
  bool Fits(size_t at, std::string_view single) const;

  lua_State* lua_;
  Meter& meter_;
  std::string_view subject_;
  bool anchored_;
  std::string_view pattern_;
  Match match_{};
  int depth_ = 0;
  int open_ = 0;  // How many captures have begun.
  std::array<Capture, 32> captures_;
};

}  // namespace tabletop::script
