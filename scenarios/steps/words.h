// How a command is typed. Any bytes can be one word, and every word has a spelling that is plain text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/status.h"

namespace tabletop::steps {

using Words = std::vector<std::string>;

// Spaces part words, and `#` before a word starts a comment. Between '...' all is literal. Elsewhere, and between
// "...", a backslash starts \n, \r, \t, \xNN, or a punctuation mark or space that stands for itself.
absl::StatusOr<Words> Split(std::string_view line);

// Text that Split reads as the one word `bytes`, and that cannot command a terminal.
std::string Spell(std::string_view bytes);
std::string SpellAll(const Words& words);

}  // namespace tabletop::steps
