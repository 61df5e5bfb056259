#include "engine/runtime/units.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace tabletop {
namespace {

struct SizeUnit {
  std::string_view name;
  ByteCount bytes;
};

constexpr std::array<SizeUnit, 10> kSizeUnits = {{{"tib", 1024 * kGiB},
                                                  {"gib", kGiB},
                                                  {"mib", kMiB},
                                                  {"kib", kKiB},
                                                  {"tb", 1'000'000'000'000},
                                                  {"gb", 1'000'000'000},
                                                  {"mb", 1'000'000},
                                                  {"kb", 1'000},
                                                  {"b", 1},
                                                  {"", 1}}};

std::string WithoutSpaces(std::string_view text) { return absl::StrReplaceAll(std::string(text), {{" ", ""}}); }

}  // namespace

absl::StatusOr<Duration> ParseDuration(std::string_view text) {
  const auto malformed = [text] {
    return absl::InvalidArgumentError(
        fmt::format(R"({:?} is not a duration; write a number and a unit (ms, s, m, h, d), like "1h30m")", text));
  };
  std::string rest = WithoutSpaces(text);
  const bool negative = rest.starts_with('-');
  if (negative) rest.erase(0, 1);
  if (rest.empty() || rest.find('-') != std::string::npos) return malformed();

  absl::Duration days;  // Abseil's units stop at hours.
  if (const size_t end = rest.find('d'); end != std::string::npos) {
    if (rest.find_first_not_of("0123456789.") != end) return malformed();
    if (!absl::ParseDuration(rest.substr(0, end) + "h", &days)) return malformed();
    rest.erase(0, end + 1);
  }
  absl::Duration total;
  if (!rest.empty() && !absl::ParseDuration(rest, &total)) return malformed();
  total += 24 * days;
  if (total > absl::FromChrono(kForever)) {
    return absl::InvalidArgumentError(fmt::format("{:?} is longer than the limit of 100 years", text));
  }
  return absl::ToChronoNanoseconds(negative ? -total : total);
}

std::string FormatDuration(Duration duration) {
  return duration == 0s ? "0s" : absl::FormatDuration(absl::FromChrono(duration));
}

absl::StatusOr<ByteCount> ParseBytes(std::string_view text) {
  const std::string compact = absl::AsciiStrToLower(WithoutSpaces(text));
  const size_t digits = std::min(compact.find_first_not_of("0123456789."), compact.size());
  const auto* unit = std::ranges::find(kSizeUnits, std::string_view(compact).substr(digits), &SizeUnit::name);
  double number = 0;
  if (unit == kSizeUnits.end() || !absl::SimpleAtod(compact.substr(0, digits), &number)) {
    return absl::InvalidArgumentError(
        fmt::format(R"({:?} is not a size; write a number and a unit (B, KiB, MiB, GiB), like "64KiB")", text));
  }
  const double bytes = number * static_cast<double>(unit->bytes);
  if (bytes > 0x1p50) return absl::InvalidArgumentError(fmt::format("{:?} is larger than the limit of 1 PiB", text));
  return static_cast<ByteCount>(bytes);
}

std::string FormatBytes(ByteCount bytes) {
  if (bytes == 0 || bytes % kKiB != 0) return fmt::format("{}B", bytes);
  if (bytes % kMiB != 0) return fmt::format("{}KiB", bytes / kKiB);
  if (bytes % kGiB != 0) return fmt::format("{}MiB", bytes / kMiB);
  return fmt::format("{}GiB", bytes / kGiB);
}

}  // namespace tabletop
