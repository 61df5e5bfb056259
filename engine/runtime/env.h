#pragma once

#include <coroutine>
#include <functional>
#include <string>
#include <string_view>

#include "engine/runtime/address.h"
#include "engine/runtime/disk.h"
#include "engine/runtime/event.h"
#include "engine/runtime/loop.h"
#include "engine/runtime/random.h"
#include "engine/runtime/signal.h"

namespace tabletop {

// Room for the data model's largest change, or row, with its framing.
inline constexpr ByteCount kMaxMessageSize = 272 * kMiB;

// Takes note of each RPC as it ends. Calls are too many to be events, so only a world that keeps metrics has one.
class CallMeter {
 public:
  enum class Side { kCaller, kServer };

  virtual ~CallMeter() = default;
  virtual void Note(Side side, uint32_t method, absl::StatusCode outcome, Duration took) = 0;
};

// All that one run of one process knows of the world, be that the simulator or Linux. The monotonic clock and timers
// come from Loop.
class Env : public Loop {
 public:
  using Receiver = std::function<void(Address from, std::string message)>;

  virtual WallTime WallNow() const = 0;
  // Differs from one start of the process to the next.
  virtual Random& random() = 0;
  virtual Disk& disk() = 0;

  virtual Address address() const = 0;
  // Finds "host:port". UNAVAILABLE when names do not resolve.
  virtual Task<absl::StatusOr<Address>> Resolve(std::string name) = 0;
  // The message may be lost, delayed, repeated, reordered or damaged. It never arrives inside this call. It may be
  // no longer than kMaxMessageSize.
  virtual void Send(Address to, std::string message) = 0;
  // Messages that arrive while there is no receiver are dropped.
  void SetReceiver(Receiver receiver) { receiver_ = std::move(receiver); }

  // Runs `work`, which churns through about `bytes`, without holding up the loop. It may run on another thread, so it
  // may touch only what no other coroutine does. Once this task is destroyed, `work` is not running.
  virtual Task<> Offload(ByteCount bytes, std::function<void()> work) = 0;

  template <fields::Struct T>
  void Emit(const T& event) {
    Record(Event(event));
  }

  // May be null.
  CallMeter* call_meter() const { return call_meter_; }

  // Raised when the process is asked to finish in good order, as by SIGTERM. It will be killed if it takes too long.
  Flag& stop_requested() { return stop_requested_; }

  // Ends the process as a crash would, as soon as the caller next waits; its supervisor starts it again.
  // `co_await env.Exit(...)` never returns.
  std::suspend_always Exit(std::string_view reason) {
    if (!halted()) {
      Halt();
      OnExit(reason);
    }
    return {};
  }

 protected:
  // Hands a message to the receiver. Follow it with RunTurn.
  void Deliver(Address from, std::string message) {
    if (receiver_ && !halted()) receiver_(from, std::move(message));
  }

  void SetCallMeter(CallMeter* meter) { call_meter_ = meter; }

 private:
  virtual void Record(const Event& event) = 0;
  // Must not destroy any coroutine: the caller is still running.
  virtual void OnExit(std::string_view reason) = 0;

  Receiver receiver_;
  CallMeter* call_meter_ = nullptr;
  Flag stop_requested_{*this};
};

// What a process runs. The process ends when the task does.
using Program = std::function<Task<>(Env&)>;

}  // namespace tabletop
