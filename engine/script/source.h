#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::script {

// A script's file, or standard input for "-". It reads little past kMaxSourceSize. The error starts with the path.
absl::StatusOr<std::string> ReadSource(const std::string& path);

// What Lua is to compile, line for line: without a byte-order mark or a #! line, and with each ^ as powers.h has it.
absl::StatusOr<std::string> PrepareSource(std::string_view source);

}  // namespace tabletop::script
