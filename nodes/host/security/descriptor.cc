#include "nodes/host/security/descriptor.h"

#include <fmt/core.h>

#include <system_error>

#include "engine/runtime/describe.h"

namespace tabletop::security {

absl::Status FileError(std::string_view action, std::string_view name, int error) {
  absl::StatusCode code = absl::StatusCode::kUnavailable;
  if (error == ENOENT) code = absl::StatusCode::kNotFound;
  if (error == ENOSPC || error == EDQUOT || error == EFBIG) code = absl::StatusCode::kResourceExhausted;
  return {code, fmt::format("cannot {} {}: {}", action, Quote(name), std::generic_category().message(error))};
}

absl::Status WriteFully(const Descriptor& file, std::string_view name, off_t offset, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(pwrite(file.number(), &bytes[done], bytes.size() - done, offset + done));
    if (count < 0) return FileError("write", name);
    done += count;
  }
  return absl::OkStatus();
}

}  // namespace tabletop::security
