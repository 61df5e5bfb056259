#include "engine/runtime/describe.h"

#include <fmt/core.h>

#include <algorithm>

namespace tabletop {

std::string Quote(std::string_view bytes) {
  std::string out = "\"";
  for (const char byte : bytes) {
    if (byte == '"' || byte == '\\') out += '\\';
    if (byte >= ' ' && byte <= '~') {
      out += byte;
    } else {
      out += fmt::format("\\u{:04x}", static_cast<unsigned char>(byte));
    }
  }
  return out + '"';
}

void internal::DescribeKey(std::string& out, std::string_view& names) {
  names.remove_prefix(names.find_first_not_of(", "));
  const size_t length = std::min(names.find(','), names.size());
  out += Quote(names.substr(0, length)) + ':';
  names.remove_prefix(length);
}

void internal::DescribeEnd(std::string& out, char bracket) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

}  // namespace tabletop
