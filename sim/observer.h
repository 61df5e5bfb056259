#pragma once

#include <string_view>

#include "engine/runtime/event.h"

namespace tabletop::sim {

class Machine;
class Process;

// Watches a run, in true time. It is called in the middle of a process's turn, so it must change nothing in the
// simulator: to act on what it sees, it wakes a coroutine of the director, which runs right after that turn.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void OnEvent(Time /*now*/, const Process& /*process*/, const Event& /*event*/) {}
  virtual void OnProcessStart(Time /*now*/, const Process& /*process*/) {}
  virtual void OnProcessEnd(Time /*now*/, const Process& /*process*/, std::string_view /*reason*/) {}
  virtual void OnPower(Time /*now*/, const Machine& /*machine*/, bool /*on*/) {}
};

// Sees each message as it is delivered.
class MessageObserver {
 public:
  virtual ~MessageObserver() = default;

  virtual void OnMessage(Time now, const Process& from, const Process& to, std::string_view bytes) = 0;
};

}  // namespace tabletop::sim
