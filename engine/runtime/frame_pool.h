#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

namespace tabletop::internal {

// Coroutine frames that have just been freed, by size. Frames are most of all allocations, and come and go in the same
// few sizes, so the next one nearly always gets memory that is still in the CPU's cache.
class FramePool {
 public:
  static void* Take(size_t size) {
    if (size > kLargest) return ::operator new(size);
    Bin& bin = BinFor(size);
    if (bin.first == nullptr) return ::operator new((size + kStep - 1) / kStep * kStep);
    --bin.count;
    return std::exchange(bin.first, bin.first->next);
  }

  static void GiveBack(void* frame, size_t size) {
    if (size > kLargest || BinFor(size).count == kMostKept) return ::operator delete(frame);
    Bin& bin = BinFor(size);
    ++bin.count;
    bin.first = new (frame) Free{bin.first};
  }

 private:
  static constexpr size_t kStep = 64;
  static constexpr size_t kLargest = 2048;
  // AddressSanitizer must see each frame freed, or it would miss a use after a cancellation.
  static constexpr size_t kMostKept = __has_feature(address_sanitizer) ? 0 : 64;

  struct Free {
    Free* next;
  };
  struct Bin {
    Free* first;
    size_t count;
  };

  static Bin& BinFor(size_t size) {
    thread_local std::array<Bin, kLargest / kStep> bins{};
    return bins[(size - 1) / kStep];
  }
};

}  // namespace tabletop::internal
