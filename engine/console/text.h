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

}  // namespace tabletop
