#include "scenarios/runner/described.h"

#include <fmt/core.h>

#include <charconv>
#include <string>

namespace tabletop::runner {

std::optional<uint64_t> NumberField(std::string_view fields, std::string_view name) {
  return LeadingNumber(AfterFieldName(fields, name));
}

std::optional<std::string_view> TextField(std::string_view fields, std::string_view name) {
  const std::string_view rest = AfterFieldName(fields, name);
  if (!rest.starts_with('"')) return std::nullopt;
  size_t end = 1;
  while (rest[end] != '"') end += rest[end] == '\\' ? 2 : 1;
  return rest.substr(1, end - 1);
}

// Text cannot pass for a name, as its quotes are escaped.
std::string_view AfterFieldName(std::string_view fields, std::string_view name) {
  const std::string key = fmt::format("\"{}\":", name);
  const size_t at = fields.find(key);
  return at == std::string_view::npos ? "" : fields.substr(at + key.size());
}

std::optional<uint64_t> LeadingNumber(std::string_view text, int base) {
  uint64_t number = 0;
  if (std::from_chars(text.begin(), text.end(), number, base).ec != std::errc()) return std::nullopt;
  return number;
}

}  // namespace tabletop::runner
