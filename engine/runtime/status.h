#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <string_view>
#include <utility>

namespace tabletop {

// Abseil's string_view may be a type of its own. Tabletop uses the standard one throughout.
inline std::string_view MessageOf(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

}  // namespace tabletop

#define RETURN_IF_ERROR(...) TT_IF_ERROR(return, __VA_ARGS__)
#define CO_RETURN_IF_ERROR(...) TT_IF_ERROR(co_return, __VA_ARGS__)
#define ASSIGN_OR_RETURN(target, ...) TT_ASSIGN_OR(return, TT_JOIN(result_, __COUNTER__), target, __VA_ARGS__)
#define CO_ASSIGN_OR_RETURN(target, ...) TT_ASSIGN_OR(co_return, TT_JOIN(result_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and declarations.
#define TT_IF_ERROR(leave, ...)                                                   \
  do {                                                                            \
    if (absl::Status tt_status = (__VA_ARGS__); !tt_status.ok()) leave tt_status; \
  } while (false)
#define TT_ASSIGN_OR(leave, result, target, ...)      \
  auto result = (__VA_ARGS__);                        \
  if (!result.ok()) leave std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define TT_JOIN(a, b) TT_PASTE(a, b)
#define TT_PASTE(a, b) a##b
