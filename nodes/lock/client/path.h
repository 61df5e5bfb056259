// The names that the lock cell takes, and what it says of those that it does not.
#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/status.h"
#include "engine/runtime/units.h"

namespace tabletop::lock {

inline constexpr std::string_view kRoot = "/";

// INVALID_ARGUMENT if it is over the limit.
absl::Status CheckSize(std::string_view what, ByteCount size, ByteCount limit);
absl::Status CheckPrincipal(std::string_view principal);

// INVALID_ARGUMENT unless `path` is the root or like "/a/b", and within the limit.
absl::Status CheckPath(std::string_view path);

// That form of a path which may start with "/ls/local" or "/ls/" and `cell_name`, and may end in a slash.
absl::StatusOr<std::string> ShortPath(std::string_view path, std::string_view cell_name);

// The root is its own parent.
std::string_view ParentOf(std::string_view path);

absl::Status NoSuchNode(std::string_view path);
absl::Status NotADirectory(std::string_view path);

}  // namespace tabletop::lock
