#pragma once

#include "engine/runtime/signal.h"

namespace tabletop::gateway {

// Bounds the memory that calls hold for one purpose. A call goes on once the others have left any room at all, so the
// largest is never starved. The one that has held memory longest never waits, so calls that grow cannot deadlock.
class Allowance {
 public:
  // What one call holds, until this is destroyed.
  class Share : private Link {
   public:
    explicit Share(Allowance& allowance) : allowance_(allowance) {}
    Share(const Share&) = delete;
    ~Share() { Resize(0); }

    ByteCount bytes() const { return bytes_; }
    bool HasRoom() const { return allowance_.taken_ < allowance_.limit_ || &allowance_.holders_.front() == this; }
    Task<> AwaitRoom() const {
      while (!HasRoom()) co_await allowance_.freed_.Next();
    }
    void Resize(ByteCount bytes) {
      if (bytes_ == 0 && bytes > 0) allowance_.holders_.PushBack(*this);
      if (bytes == 0) Unlink();
      if (bytes < bytes_) allowance_.freed_.NotifyAll();
      allowance_.taken_ = allowance_.taken_ - bytes_ + bytes;
      bytes_ = bytes;
    }

   private:
    Allowance& allowance_;
    ByteCount bytes_ = 0;
  };

  Allowance(Loop& loop, ByteCount limit) : limit_(limit), freed_(loop) {}

  bool Fits(ByteCount bytes) const { return taken_ + bytes <= limit_; }

 private:
  ByteCount limit_;
  ByteCount taken_ = 0;
  Link holders_;  // Oldest first.
  Signal freed_;
};

}  // namespace tabletop::gateway
