// Time, sizes and identifiers, each with a type of its own.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

using Duration = std::chrono::nanoseconds;

// A reading of one machine's monotonic clock. It means nothing on another machine.
struct MonotonicClock {};
using Time = std::chrono::time_point<MonotonicClock, Duration>;

// Time since 1970 by one machine's wall clock, which may jump either way.
using WallTime = std::chrono::time_point<std::chrono::system_clock, Duration>;

// Longer than any run, and still safe to add to a Time.
inline constexpr Duration kForever = 100 * 365 * 24h;
inline constexpr Time kNever = Time::max();

using ByteCount = uint64_t;
inline constexpr ByteCount kKiB = 1024;
inline constexpr ByteCount kMiB = 1024 * kKiB;
inline constexpr ByteCount kGiB = 1024 * kMiB;

// A number that names one kind of thing: `using TableId = Id<struct TableTag>`. Zero names nothing.
template <typename Tag>
struct Id {
  uint64_t value = 0;

  Id Next() const { return {value + 1}; }
  explicit operator bool() const { return value != 0; }
  auto operator<=>(const Id&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, Id id) {
    return Hash::combine(std::move(hash), id.value);
  }
};

constexpr double Seconds(Duration duration) { return static_cast<double>(duration.count()) / 1e9; }
constexpr Duration Scale(Duration duration, double factor) {
  return Duration(static_cast<int64_t>(static_cast<double>(duration.count()) * factor));
}

// "250ms", "1.5h", "1h30m", "90 s", "2d". May be negative; at most kForever long.
absl::StatusOr<Duration> ParseDuration(std::string_view text);
// The exact duration, in a form that ParseDuration reads.
std::string FormatDuration(Duration duration);

// "512", "512B", "64KiB", "1.5 MiB", "1GB".
absl::StatusOr<ByteCount> ParseBytes(std::string_view text);
// The exact size, in a form that ParseBytes reads.
std::string FormatBytes(ByteCount bytes);

}  // namespace tabletop
