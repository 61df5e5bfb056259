// Numbers and words, for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/units.h"

namespace tabletop {

// "1,520,331".
std::string Grouped(int64_t number);
// "1 tablet", "1,200 tablets".
std::string Counted(int64_t number, std::string_view noun);
// To about three digits: "612us", "2.1ms", "7.93s", "5m12s", "3h20m".
std::string Rounded(Duration duration);
// "a", "a and b", "a, b and c".
std::string Listed(const std::vector<std::string>& items);
// `text` as well-formed UTF-8 that cannot command a terminal: stray bytes, and those of each control character but
// newline, are spelt out as \xNN.
std::string Printable(std::string_view text);
// `text` after `label`, broken between words to fit a terminal, with later lines lined up under the first. Ends in a
// newline.
std::string Paragraph(std::string_view label, std::string_view text);

// A line for each of `rows`, after `indent`, with their cells lined up. A cell that is longer than `widest` pushes the
// rest of its own line along, and no other.
std::string Aligned(const std::vector<std::vector<std::string>>& rows, std::string_view indent = "",
                    size_t widest = SIZE_MAX);

}  // namespace tabletop
