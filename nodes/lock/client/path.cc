#include "nodes/lock/client/path.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/describe.h"
#include "nodes/lock/client/node.h"

namespace tabletop::lock {

absl::Status CheckSize(std::string_view what, ByteCount size, ByteCount limit) {
  if (size <= limit) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("{} of {} bytes is over the lock cell's limit of {}", what, size, FormatBytes(limit)));
}

absl::Status CheckPrincipal(std::string_view principal) {
  return CheckSize("a principal's name", principal.size(), kMaxPrincipalSize);
}

absl::Status CheckPath(std::string_view path) {
  RETURN_IF_ERROR(CheckSize("a path", path.size(), kMaxPathSize));
  bool valid = path.starts_with('/');
  for (std::string_view rest = path == kRoot ? "" : path; valid && !rest.empty();) {
    const std::string_view name = rest.substr(1, rest.find('/', 1) - 1);
    valid = !name.empty() && name != "." && name != "..";
    rest.remove_prefix(name.size() + 1);
  }
  if (valid) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("{} is not a path; write it like \"/ls/local/servers/7\"", Quote(path)));
}

absl::StatusOr<std::string> ShortPath(std::string_view path, std::string_view cell_name) {
  constexpr std::string_view kPrefix = "/ls/";
  if (path.ends_with('/') && path != kRoot && !path.ends_with("//")) path.remove_suffix(1);
  if (path == "/ls" || path.starts_with(kPrefix)) {
    const size_t start = std::min(kPrefix.size(), path.size());
    const std::string_view cell = path.substr(start, path.find('/', start) - start);
    if (cell != "local" && cell != cell_name) {
      return absl::InvalidArgumentError(fmt::format("{} is not in this cell, whose paths start with {}",
                                                    Quote(path.substr(0, kMaxPathSize)),
                                                    Quote(fmt::format("{}{}/", kPrefix, cell_name))));
    }
    path.remove_prefix(start + cell.size());
    if (path.empty()) path = kRoot;
  }
  RETURN_IF_ERROR(CheckPath(path));
  return std::string(path);
}

std::string_view ParentOf(std::string_view path) { return path.substr(0, std::max<size_t>(path.rfind('/'), 1)); }

absl::Status NoSuchNode(std::string_view path) {
  return absl::NotFoundError(fmt::format("the lock cell has no {}", Quote(path)));
}

absl::Status NotADirectory(std::string_view path) {
  return absl::FailedPreconditionError(fmt::format("{} is a file, not a directory", Quote(path)));
}

}  // namespace tabletop::lock
