// Small files that only their owner may read, whatever the umask. These calls block.
#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/status.h"
#include "nodes/host/security/descriptor.h"

namespace tabletop::security {

// Makes `path` and any missing parents, durably and with mode 0700. Those that exist are left as they are.
absl::Status MakePrivateDirectory(const std::string& path);

// Replaces `path` with a file of mode 0600. After any crash it holds the old contents or the new, and after OK the new.
// What root writes belongs to the directory's owner, so that a server can still read its files after `sudo`.
absl::Status WritePrivateFile(const std::string& path, std::string_view contents);

// NOT_FOUND only if there is no such file.
absl::StatusOr<std::string> ReadWholeFile(const std::string& path);

// Waits until no other process or thread holds the lock file `path`, and holds it for as long as the result lives.
absl::StatusOr<Descriptor> LockFile(const std::string& path);

}  // namespace tabletop::security
