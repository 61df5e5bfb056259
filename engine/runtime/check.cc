#include "engine/runtime/check.h"

#include <cstdio>
#include <cstdlib>

namespace tabletop {

void CheckFailed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace tabletop
