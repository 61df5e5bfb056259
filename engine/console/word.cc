#include "engine/console/word.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace tabletop {
namespace {

bool IsAscii(char byte) { return absl::ascii_isascii(byte); }

// Whether bytes beyond ASCII are UTF-8 with nothing invisible in it.
bool IsLegible(std::string_view bytes) { return fmt::format("{:?}", bytes) == fmt::format("\"{}\"", bytes); }

}  // namespace

std::string AsWord(std::string_view bytes) {
  std::string text;
  for (std::string_view rest = bytes; !rest.empty();) {
    const size_t foreign = std::ranges::find_if(rest, IsAscii) - rest.begin();
    const std::string_view piece = rest.substr(0, std::max<size_t>(foreign, 1));
    rest.remove_prefix(piece.size());
    if (const size_t known = kEscapedBytes.find(piece); known != std::string_view::npos) {
      text += {'\\', kEscapeLetters[known]};
    } else if (foreign > 0 ? IsLegible(piece) : absl::ascii_isprint(piece.front())) {
      text += piece;
    } else {
      for (const char byte : piece) text += fmt::format("\\x{:02x}", static_cast<uint8_t>(byte));
    }
  }
  const bool bare = !text.empty() && text.front() != '#' && text.find_first_of(" '\\") == std::string::npos;
  return bare ? text : '"' + text + '"';
}

}  // namespace tabletop
