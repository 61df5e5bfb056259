#pragma once

#include <span>
#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::host {

// A log holds the events of its level and above. kDebug adds a line for each operation, and holds nothing back.
enum class LogLevel { kDebug, kInfo, kWarning, kError };

// "debug", "info", "warning" or "error".
absl::StatusOr<LogLevel> ParseLogLevel(std::string_view text);
std::string_view NameOf(LogLevel level);

// How much the event of that name matters to an operator.
LogLevel LevelOf(std::string_view event);
// The names of the events at a level other than kInfo, which has all the rest.
std::span<const std::string_view> EventsAt(LogLevel level);

}  // namespace tabletop::host
