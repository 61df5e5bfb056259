#pragma once

#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::host {

// A log holds the events of its level and above. kDebug adds a line for each operation, and holds nothing back.
enum class LogLevel { kDebug, kInfo, kWarning, kError };

// "debug", "info", "warning" or "error".
absl::StatusOr<LogLevel> ParseLogLevel(std::string_view text);

// How much the event of that name matters to an operator.
LogLevel LevelOf(std::string_view event);

}  // namespace tabletop::host
