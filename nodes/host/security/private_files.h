// Small files that only their owner may read, whatever the umask. These calls block.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::security {

// Makes `path` and any missing parents, durably and with mode 0700. Those that exist are left as they are.
absl::Status MakePrivateDirectory(const std::string& path);

// Replaces `path` with a file of mode 0600. After any crash it holds the old contents or the new, and after OK the new.
absl::Status WritePrivateFile(const std::string& path, std::string_view contents);

// NOT_FOUND only if there is no such file.
absl::StatusOr<std::string> ReadWholeFile(const std::string& path);

}  // namespace tabletop::security
