#include "scenarios/runner/row_name.h"

#include "scenarios/steps/words.h"

namespace tabletop::runner {
namespace {

// A step's key is in the history as the shell spells it, perhaps with a column after it.
std::string KeyIn(std::string_view text) {
  const steps::Words words = steps::Split(text).value_or(steps::Words());
  const bool with_column = words.size() == 2 && words[1].find(':') != std::string::npos;
  const bool spelt = (words.size() == 1 || with_column) && text.starts_with(steps::Spell(words[0]));
  return spelt ? words[0] : std::string(text);
}

}  // namespace

RowName RowName::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos || slash == 0) return {"", KeyIn(text)};
  return {std::string(text.substr(0, slash)), KeyIn(text.substr(slash + 1))};
}

bool RowName::Matches(std::string_view history_row) const {
  const RowName other = Parse(history_row);
  return other.key == key && (table.empty() || table == other.table);
}

}  // namespace tabletop::runner
