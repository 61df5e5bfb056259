#pragma once

namespace tabletop::host {

enum class DiskAccess {
  kWrite,  // No other process may use the directory meanwhile.
  kRead,   // Nothing in the directory changes, so it may be on a read-only mount. Other readers may share it.
};

}  // namespace tabletop::host
