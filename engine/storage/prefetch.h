#pragma once

#include <cstddef>

namespace tabletop::storage {

// Starts to bring memory into the processor's cache, all at once, where a loop over it would wait for line after line.
inline void Prefetch(const void* start, size_t size) {
  constexpr size_t kLine = 64;
  for (size_t offset = 0; offset < size; offset += kLine) __builtin_prefetch(static_cast<const char*>(start) + offset);
}

}  // namespace tabletop::storage
