#include "engine/script/matcher.h"

#include <absl/strings/ascii.h>

#include "engine/script/arguments.h"

namespace tabletop::script {
namespace {

constexpr int kDeepestMatch = 200;
constexpr int64_t kMatchStep = 4;  // In the Meter's bytes.

// Whether `byte` is in the class that % and `letter` stand for.
bool InClass(char byte, char letter) {
  const auto unless_capital = [letter](bool member) { return member != absl::ascii_isupper(letter); };
  switch (absl::ascii_tolower(letter)) {
    case 'a':
      return unless_capital(absl::ascii_isalpha(byte));
    case 'c':
      return unless_capital(absl::ascii_iscntrl(byte));
    case 'd':
      return unless_capital(absl::ascii_isdigit(byte));
    case 'g':
      return unless_capital(absl::ascii_isgraph(byte));
    case 'l':
      return unless_capital(absl::ascii_islower(byte));
    case 'p':
      return unless_capital(absl::ascii_ispunct(byte));
    case 's':
      return unless_capital(absl::ascii_isspace(byte));
    case 'u':
      return unless_capital(absl::ascii_isupper(byte));
    case 'w':
      return unless_capital(absl::ascii_isalnum(byte));
    case 'x':
      return unless_capital(absl::ascii_isxdigit(byte));
    default:
      return byte == letter;
  }
}

// `set` has its brackets.
bool InSet(char byte, std::string_view set) {
  const auto code = [](char letter) { return static_cast<unsigned char>(letter); };
  const bool negated = set[1] == '^';
  for (size_t at = negated ? 2 : 1; at + 1 < set.size(); ++at) {
    bool member = byte == set[at];
    if (set[at] == '%') {
      member = InClass(byte, set[++at]);
    } else if (set[at + 1] == '-' && at + 3 < set.size()) {
      member = code(set[at]) <= code(byte) && code(byte) <= code(set[at + 2]);
      at += 2;
    }
    if (member) return !negated;
  }
  return negated;
}

}  // namespace

Matcher::Matcher(lua_State* lua, std::string_view subject, std::string_view pattern, bool may_anchor)
    : lua_(lua),
      meter_(Meter::Of(lua)),
      subject_(subject),
      anchored_(may_anchor && pattern.starts_with('^')),
      pattern_(pattern.substr(anchored_ ? 1 : 0)) {}

std::optional<Matcher::Match> Matcher::Search(size_t from, std::optional<size_t> last_end) {
  for (size_t start = from; start <= subject_.size() && (start == from || !anchored_); ++start) {
    open_ = 0;
    const End end = MatchRest(start, 0);
    if (end && end != last_end) return match_ = {start, *end};
  }
  return std::nullopt;
}

Matcher::End Matcher::MatchRest(size_t at, size_t item) {
  meter_.SpendBytes(kMatchStep);
  if (++depth_ > kDeepestMatch) luaL_error(lua_, "pattern too complex");
  const End end = MatchItems(at, item);
  --depth_;
  return end;
}

Matcher::End Matcher::MatchItems(size_t at, size_t item) {
  while (item < pattern_.size()) {
    const std::string_view rest = pattern_.substr(item);
    if (rest[0] == '(') return OpenCapture(at, item + 1);
    if (rest[0] == ')') return CloseCapture(at, item + 1);
    if (rest == "$") return at == subject_.size() ? End(at) : End();
    if (rest[0] == '%' && rest.size() > 1 && (rest[1] == 'b' || rest[1] == 'f' || absl::ascii_isdigit(rest[1]))) {
      const End end = MatchEscape(at, item);
      if (!end) return end;
      at = *end;
      continue;
    }
    const std::string_view single = TakeSingle(item);
    const char suffix = item < pattern_.size() ? pattern_[item] : '\0';
    const bool fits = Fits(at, single);
    if (suffix == '*' || suffix == '-' || suffix == '?') {
      if (fits) return Repeat(at, single, item);
      ++item;
    } else if (!fits) {
      return std::nullopt;
    } else if (suffix == '+') {
      return Repeat(at + 1, single, item);
    } else {
      ++at;
    }
  }
  return at;
}

// `item` is the suffix. The one character that + demands has been matched.
Matcher::End Matcher::Repeat(size_t at, std::string_view single, size_t item) {
  if (pattern_[item] == '-') {
    for (;; ++at) {
      if (const End end = MatchRest(at, item + 1); end || !Fits(at, single)) return end;
    }
  }
  const size_t most = pattern_[item] == '?' ? 1 : subject_.size();
  size_t count = 0;
  while (count < most && Fits(at + count, single)) ++count;
  for (;; --count) {
    if (const End end = MatchRest(at + count, item + 1); end || count == 0) return end;
  }
}

Matcher::End Matcher::OpenCapture(size_t at, size_t item) {
  if (open_ == std::ssize(captures_)) luaL_error(lua_, "too many captures");
  const bool position = pattern_.substr(item).starts_with(')');
  captures_[open_++] = {position ? Capture::State::kPosition : Capture::State::kUnfinished, at, at};
  const End end = MatchRest(at, position ? item + 1 : item);
  if (!end) --open_;
  return end;
}

Matcher::End Matcher::CloseCapture(size_t at, size_t item) {
  int index = open_ - 1;
  while (index >= 0 && captures_[index].state != Capture::State::kUnfinished) --index;
  if (index < 0) luaL_error(lua_, "invalid pattern capture");
  Capture& capture = captures_[index];
  capture = {Capture::State::kText, capture.start, at};
  const End end = MatchRest(at, item);
  if (!end) capture.state = Capture::State::kUnfinished;
  return end;
}

// %bxy, %f[set] or %1.
Matcher::End Matcher::MatchEscape(size_t at, size_t& item) const {
  const char letter = pattern_[item + 1];
  item += 2;
  if (letter == 'b') {
    if (item + 2 > pattern_.size()) luaL_error(lua_, "malformed pattern (missing arguments to '%%b')");
    item += 2;
    return MatchBalanced(at, pattern_[item - 2], pattern_[item - 1]);
  }
  if (letter == 'f') {
    if (!pattern_.substr(item).starts_with('[')) luaL_error(lua_, "missing '[' after '%%f' in pattern");
    const std::string_view set = TakeSingle(item);
    const auto has = [&](size_t place) { return InSet(place < subject_.size() ? subject_[place] : '\0', set); };
    return !has(at - 1) && has(at) ? End(at) : End();
  }
  const int index = letter - '1';
  if (index < 0 || index >= open_ || captures_[index].state == Capture::State::kUnfinished) {
    luaL_error(lua_, "invalid capture index %%%d in pattern", index + 1);
  }
  const Capture& capture = captures_[index];
  const std::string_view text = subject_.substr(capture.start, capture.end - capture.start);
  meter_.SpendBytes(kMatchStep + std::ssize(text));
  return capture.state == Capture::State::kText && subject_.substr(at).starts_with(text) ? End(at + text.size())
                                                                                         : End();
}

Matcher::End Matcher::MatchBalanced(size_t at, char opening, char closing) const {
  if (!subject_.substr(at).starts_with(opening)) return std::nullopt;
  for (size_t unclosed = 1; ++at < subject_.size();) {
    meter_.SpendBytes(kMatchStep);
    if (subject_[at] == closing) {
      if (--unclosed == 0) return at + 1;
    } else if (subject_[at] == opening) {
      ++unclosed;
    }
  }
  return std::nullopt;
}

std::string_view Matcher::TakeSingle(size_t& item) const {
  const size_t start = item++;
  if (pattern_[start] == '%' && item++ == pattern_.size()) luaL_error(lua_, "malformed pattern (ends with '%%')");
  if (pattern_[start] == '[') {
    if (pattern_.substr(item).starts_with('^')) ++item;
    do {  // The first member may be a bracket.
      if (item >= pattern_.size()) luaL_error(lua_, "malformed pattern (missing ']')");
      item += pattern_[item] == '%' ? 2 : 1;
    } while (item >= pattern_.size() || pattern_[item] != ']');
    ++item;
  }
  meter_.SpendBytes(static_cast<int64_t>(item - start));
  return pattern_.substr(start, item - start);
}

bool Matcher::Fits(size_t at, std::string_view single) const {
  meter_.SpendBytes(kMatchStep + std::ssize(single));
  if (at >= subject_.size()) return false;
  if (single[0] == '%') return InClass(subject_[at], single[1]);
  if (single[0] == '[') return InSet(subject_[at], single);
  return single[0] == '.' || single[0] == subject_[at];
}

void Matcher::PushCapture(int index) const {
  const Capture capture = open_ == 0 ? Capture{Capture::State::kText, match_.start, match_.end} : captures_[index];
  if (capture.state == Capture::State::kUnfinished) luaL_error(lua_, "unfinished capture");
  if (capture.state == Capture::State::kPosition)
    return lua_pushinteger(lua_, static_cast<lua_Integer>(capture.start) + 1);
  PushString(lua_, subject_.substr(capture.start, capture.end - capture.start));
}

int Matcher::PushCaptures() const {
  const int count = std::max(open_, 1);
  luaL_checkstack(lua_, count, "too many captures");
  for (int index = 0; index < count; ++index) PushCapture(index);
  return count;
}

}  // namespace tabletop::script
