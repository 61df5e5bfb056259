#include "scenarios/spec/figure.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/runtime/setting.h"

namespace tabletop::spec {
namespace {

using enum Figure::Unit;

constexpr Figure kFigures[] = {
    {"outage", kSeconds},
    {"availability", kShare},
    {"p50", kSeconds},
    {"p99", kSeconds},
    {"latency", kSeconds},
    {"write_p99", kSeconds},
    {"write_slowdown", kRatio},
    {"vacancy", kSeconds},
    {"takeover", kSeconds},
    {"imbalance", kRatio},
    {"failover", kSeconds},
    {"sessions"},
    {"sessions_lost"},
    {"endangered"},
    {"repairs_out_of_turn"},
    {"repair_slowdown", kRatio},
    {"throughput", kRatio},
    {"repair_time", kSeconds},
    {"rescues"},
    {"rescue_time", kSeconds},
    {"ok"},
    {"failed"},
    {"unknown"},
    {"faults"},
    {"events"},
    {"messages"},
    {"simulated", kSeconds},
    // The counters.
    {"splits"},
    {"merges"},
    {"tablet_recoveries"},
    {"compactions"},
    {"chunks_repaired"},
    {"repair_bytes", kBytes},
    {"chunks_rebalanced"},
    {"flushes"},
    {"major_compactions"},
    {"moves"},
    {"log_bytes_sorted", kBytes},
    {"records_replayed"},
    {"failed_loads"},
    {"logs_fenced"},
    {"files_collected"},
    {"tables_created"},
    {"alterations"},
    {"tables_dropped"},
    {"snapshots"},
    {"restores"},
    {"servers_lost"},
    {"sessions_expired"},
    {"lock_elections"},
    {"file_master_elections"},
    {"master_elections"},
    {"voters_replaced"},
    {"chunkservers_lost"},
    {"corrupt_replicas"},
    {"restarts"},
};

template <typename T>
absl::StatusOr<T> ParseUpTo(T most, std::string_view text) {
  T value{};
  RETURN_IF_ERROR(Setting{"", Bounded{&value, T{}, most}}.Parse(text));
  return value;
}

}  // namespace

std::span<const Figure> Figures() { return kFigures; }

std::span<const Figure> Counters() { return {FindFigure("splits"), std::end(kFigures)}; }

const Figure* FindFigure(std::string_view name) {
  const Figure* found = std::ranges::find(kFigures, name, &Figure::name);
  return found == std::end(kFigures) ? nullptr : found;
}

absl::StatusOr<double> ParseFigure(Figure::Unit unit, std::string_view text) {
  if (unit == kShare) return ParseUpTo(1.0, text);
  if (unit == kRatio) return ParseUpTo(1e9, text);
  if (unit == kBytes) return ParseUpTo(kMiB * kGiB, text);
  if (unit == kCount) return ParseUpTo<int64_t>(1'000'000'000'000'000, text);
  ASSIGN_OR_RETURN(const Duration duration, ParseUpTo(kForever, text));
  return Seconds(duration);
}

std::string FormatFigure(Figure::Unit unit, double value) {
  if (unit == kSeconds) return FormatDuration(Duration(std::llround(value * 1e9)));
  if (unit == kBytes) return FormatBytes(static_cast<ByteCount>(value));
  return fmt::format("{}", value);
}

}  // namespace tabletop::spec
