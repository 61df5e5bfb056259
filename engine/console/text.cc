#include "engine/console/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace tabletop {
namespace {

constexpr size_t kScreenWidth = 100;

// Controls, and the characters that break a line or turn round the text after them.
bool IsCommand(char32_t code) {
  return (code < 0x20 && code != '\n') || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// How many bytes the first character has. Zero if it is a command, or is not well-formed UTF-8.
size_t PlainLength(std::string_view text) {
  constexpr char32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};  // By length.
  const auto lead = static_cast<unsigned char>(text.front());
  const size_t length = std::countl_one(lead);
  if (length == 0) return IsCommand(lead) ? 0 : 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  const bool valid = code >= kLeast[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return valid && !IsCommand(code) ? length : 0;
}

}  // namespace

std::string Grouped(int64_t number) {
  return fmt::format("{}{}", number < 0 ? "-" : "", fmt::group_digits(std::abs(number)));
}

std::string Counted(int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", Grouped(number), noun, number == 1 ? "" : "s");
}

std::string Rounded(Duration duration) {
  if (duration == 0s) return "0s";
  // Each bound is where three digits round up to the next unit.
  if (duration < 999'500ns) return fmt::format("{:.3g}us", Seconds(duration) * 1e6);
  if (duration < 999'500us) return fmt::format("{:.3g}ms", Seconds(duration) * 1e3);
  if (duration < 99'950ms) return fmt::format("{:.3g}s", Seconds(duration));
  const auto pair = [](int64_t whole, char unit, int64_t rest, char rest_unit) {
    return rest == 0 ? fmt::format("{}{}", whole, unit) : fmt::format("{}{}{}{}", whole, unit, rest, rest_unit);
  };
  const Duration time = std::chrono::round<std::chrono::seconds>(duration);
  if (time < 1h) return pair(time / 1min, 'm', time % 1min / 1s, 's');
  if (time < 24h) return pair(time / 1h, 'h', time % 1h / 1min, 'm');
  return pair(time / 24h, 'd', time % 24h / 1h, 'h');
}

std::string Listed(const std::vector<std::string>& items) {
  if (items.size() <= 1) return fmt::to_string(fmt::join(items, ""));
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    const size_t length = PlainLength(text);
    if (length == 0) {
      printable += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else {
      printable += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return printable;
}

std::string Paragraph(std::string_view label, std::string_view text) {
  const size_t width = kScreenWidth - std::min(label.size(), kScreenWidth);
  const std::vector<std::string> given = absl::StrSplit(Printable(text), '\n');
  std::vector<std::string> lines;
  for (const std::string& line : given) {
    // What runs over from an indented line is indented further.
    const size_t indent = std::min(line.find_first_not_of(' '), line.size());
    std::string margin(indent, ' ');
    std::string_view rest = std::string_view(line).substr(indent);
    while (margin.size() + rest.size() > width) {
      const size_t gap = rest.rfind(' ', width - std::min(margin.size(), width));
      if (gap == std::string_view::npos) break;
      lines.push_back(fmt::format("{}{}", margin, rest.substr(0, gap)));
      rest.remove_prefix(gap + 1);
      margin.assign(indent == 0 ? 0 : indent + 2, ' ');
    }
    lines.push_back(margin.append(rest));
  }
  return fmt::format("{}{}\n", label, fmt::join(lines, "\n" + std::string(label.size(), ' ')));
}

std::string Aligned(const std::vector<std::vector<std::string>>& rows, std::string_view indent, size_t widest) {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t at = 0; at < row.size(); ++at) widths[at] = std::clamp(row[at].size(), widths[at], widest);
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line(indent);
    for (size_t at = 0; at < row.size(); ++at) line += fmt::format("{:<{}}  ", row[at], widths[at]);
    absl::StripTrailingAsciiWhitespace(&line);
    text.append(line).push_back('\n');
  }
  return text;
}

}  // namespace tabletop
