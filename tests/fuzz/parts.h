// No fuzzer would guess a checksum. So an input is a list of parts, such as records or blocks, and its target adds the
// checksums. Parts lie between marks rather than after lengths, so that a mutation can change the size of one.
#pragma once

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <string>
#include <string_view>
#include <vector>

namespace tabletop::fuzz {

using Parts = std::vector<std::string>;

inline constexpr char kMark[] = "\xf5|~|\xf5";

// Never empty.
inline Parts Split(std::string_view input) { return absl::StrSplit(std::string(input), kMark); }
inline std::string Join(const Parts& parts) { return absl::StrJoin(parts, kMark); }

}  // namespace tabletop::fuzz
