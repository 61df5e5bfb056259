#pragma once

#include <absl/functional/function_ref.h>

#include "engine/runtime/env.h"
#include "engine/runtime/scope.h"

namespace tabletop::gateway {

// The calls that are waiting for their clients to send or to read. While they hold too much memory between them, the
// one that has waited longest is ended. So stalled clients cost a bounded amount, and only they pay for it.
class Stalls {
 public:
  static constexpr ByteCount kMostBytes = 128 * kMiB;

  // One wait, for as long as it lives.
  class Stall : private Link {
   public:
    Stall(Stalls& stalls, ByteCount held, absl::FunctionRef<void()> evict);
    ~Stall() { Leave(); }

   private:
    friend class Stalls;

    void Leave();

    Stalls& stalls_;
    ByteCount held_;
    absl::FunctionRef<void()> evict_;
    Time since_;
  };

  explicit Stalls(Env& env) : env_(env) { scope_.Spawn(Evict()); }

 private:
  Task<> Evict();

  Env& env_;
  Link waiting_;  // Oldest first.
  ByteCount held_ = 0;
  Signal overflowed_{env_};
  Scope scope_{env_};
};

}  // namespace tabletop::gateway
