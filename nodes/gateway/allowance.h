#pragma once

#include "engine/runtime/signal.h"

namespace tabletop::gateway {

// Bounds the memory of the large requests that are being served. They go in turn, each once those before it have left
// any room at all, so the largest is never starved.
class Allowance {
 public:
  // What one request takes, until this is destroyed.
  class Share {
   public:
    explicit Share(Allowance& allowance) : allowance_(allowance) {}
    Share(const Share&) = delete;
    ~Share() {
      allowance_.taken_ -= bytes_;
      if (bytes_ > 0) allowance_.freed_.NotifyAll();
    }

    Task<> AwaitRoom() const {
      while (allowance_.taken_ >= kLimit) co_await allowance_.freed_.Next();
    }
    void Take(ByteCount bytes) {
      bytes_ += bytes;
      allowance_.taken_ += bytes;
    }

   private:
    Allowance& allowance_;
    ByteCount bytes_ = 0;
  };

  explicit Allowance(Loop& loop) : freed_(loop) {}

 private:
  static constexpr ByteCount kLimit = 128 * kMiB;

  ByteCount taken_ = 0;
  Signal freed_;
};

}  // namespace tabletop::gateway
