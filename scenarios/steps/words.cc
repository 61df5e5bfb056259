#include "scenarios/steps/words.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "engine/console/word.h"

namespace tabletop::steps {
namespace {

// The bytes of the space that starts `rest`, if one does. A line that is copied from a page may have no-break spaces.
size_t SpaceAtStart(std::string_view rest) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  return rest.starts_with(kNoBreakSpace) ? kNoBreakSpace.size() : absl::ascii_isspace(rest.front()) ? 1 : 0;
}

char TakeByte(std::string_view& rest) {
  const char byte = rest.front();
  rest.remove_prefix(1);
  return byte;
}

// `rest` follows the backslash.
absl::StatusOr<char> TakeEscape(std::string_view& rest) {
  if (!rest.empty()) {
    const char letter = TakeByte(rest);
    if (const size_t known = kEscapeLetters.find(letter); known != std::string_view::npos) return kEscapedBytes[known];
    if (absl::ascii_ispunct(letter) || letter == ' ') return letter;
    uint8_t byte = 0;
    const std::string digits(rest.substr(0, 2));
    if (letter == 'x' &&
        std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() == 2) {
      rest.remove_prefix(2);
      return static_cast<char>(byte);
    }
  }
  return absl::InvalidArgumentError(
      R"(a backslash starts \n, \r, \t, \" or a byte like \x00; type \\ for a backslash)");
}

absl::StatusOr<std::string> TakeWord(std::string_view& rest) {
  std::string word;
  char quote = 0;
  while (!rest.empty() && (quote != 0 || SpaceAtStart(rest) == 0)) {
    const char letter = TakeByte(rest);
    if (letter == '\\' && quote != '\'') {
      ASSIGN_OR_RETURN(const char escaped, TakeEscape(rest));
      word += escaped;
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      word += letter;
    }
  }
  if (quote == 0) return word;
  return absl::InvalidArgumentError(fmt::format("a {0} is not closed; type \\{0} for the mark itself", quote));
}

}  // namespace

absl::StatusOr<Words> Split(std::string_view line) {
  Words words;
  while (!line.empty() && line.front() != '#') {
    if (const size_t space = SpaceAtStart(line); space > 0) {
      line.remove_prefix(space);
    } else {
      ASSIGN_OR_RETURN(words.emplace_back(), TakeWord(line));
    }
  }
  return words;
}

std::string Spell(std::string_view bytes) { return AsWord(bytes); }

std::string SpellAll(const Words& words) {
  std::string line;
  for (const std::string& word : words) line.append(line.empty() ? "" : " ").append(Spell(word));
  return line;
}

}  // namespace tabletop::steps
