#include "engine/script/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include "engine/script/script.h"

namespace tabletop::script {
namespace {

// Each of these gives the length of what `text` starts with. One that is left open runs to the end.

size_t LineLength(std::string_view text) { return std::min(text.find_first_of("\r\n"), text.size()); }

// [[...]] or [==[...]==]; 0 if it is neither.
size_t LongBracketLength(std::string_view text) {
  const size_t second = text.starts_with('[') ? text.find_first_not_of('=', 1) : std::string_view::npos;
  if (second == std::string_view::npos || text[second] != '[') return 0;
  const std::string closing = "]" + std::string(second - 1, '=') + "]";
  const size_t found = text.find(closing, second);
  return found == std::string_view::npos ? text.size() : found + closing.size();
}

// A string or comment, or else one byte.
size_t PieceLength(std::string_view text) {
  if (text.starts_with("--")) {
    const size_t bracketed = LongBracketLength(text.substr(2));
    return bracketed > 0 ? 2 + bracketed : LineLength(text);
  }
  if (text[0] != '"' && text[0] != '\'') return std::max<size_t>(LongBracketLength(text), 1);
  size_t at = 1;
  while (at < text.size() && text[at] != text[0]) at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

}  // namespace

absl::StatusOr<std::string> ReadSource(const std::string& path) {
  std::ifstream named;
  if (path != "-") named.open(path, std::ios::binary);
  std::istream& file = path == "-" ? std::cin : named;
  std::string source(kMaxSourceSize + 1, '\0');
  source.resize(file.read(source.data(), std::ssize(source)).gcount());
  if (file || file.eof()) return source;
  return absl::InvalidArgumentError(fmt::format("{}: cannot read it: {}", path, std::strerror(errno)));
}

absl::StatusOr<std::string> PrepareSource(std::string_view source) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (source.size() > kMaxSourceSize) {
    return absl::InvalidArgumentError(fmt::format("the script is longer than {}", FormatBytes(kMaxSourceSize)));
  }
  if (source.starts_with("\x1bLua")) return absl::InvalidArgumentError("the script is bytecode; give its source");
  if (source.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError("the script has a zero byte; save it as UTF-8, and write that byte as \\0");
  }
  if (source.starts_with(kByteOrderMark)) source.remove_prefix(kByteOrderMark.size());
  if (source.starts_with('#')) source.remove_prefix(LineLength(source));

  std::string prepared;
  while (!source.empty()) {
    const std::string_view piece = source.substr(0, PieceLength(source));
    prepared += piece == "^" ? "^''^" : piece;
    source.remove_prefix(piece.size());
  }
  return prepared;
}

}  // namespace tabletop::script
