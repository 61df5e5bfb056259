#pragma once

// Asserts an invariant, in every build. Never for bad input or I/O errors, which are a Status.
#define TT_CHECK(...) \
  (__builtin_expect(!!(__VA_ARGS__), 1) ? void() : ::tabletop::CheckFailed(#__VA_ARGS__, __FILE_NAME__, __LINE__))

namespace tabletop {

[[noreturn]] void CheckFailed(const char* condition, const char* file, int line);

}  // namespace tabletop
