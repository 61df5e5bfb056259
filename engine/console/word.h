// Keys and values, for people.
#pragma once

#include <string>
#include <string_view>

namespace tabletop {

// After a backslash, each of these letters stands for the byte in the same place.
inline constexpr std::string_view kEscapeLetters = "nrt\"\\";
inline constexpr std::string_view kEscapedBytes = "\n\r\t\"\\";

// `bytes` as one word that cannot command a terminal, in quotes if need be. UTF-8 with nothing invisible in it stays as
// it is, and any other byte that has no letter is \xNN.
std::string AsWord(std::string_view bytes);

}  // namespace tabletop
