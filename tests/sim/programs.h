// Small programs for the simulator's tests.
#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/env.h"

namespace tabletop::sim {

struct Said {
  static constexpr std::string_view kName = "test.said";
  std::string text;
  TT_FIELDS(text);
};

// Says every message that it receives.
inline Task<> Listen(Env& env) {
  env.SetReceiver([&env](Address, std::string message) { env.Emit(Said{std::move(message)}); });
  co_await env.stop_requested().Raised();
}

// Says "tick" after each second of its own clock.
inline Task<> Tick(Env& env) {
  for (;;) {
    co_await env.Sleep(1s);
    env.Emit(Said{"tick"});
  }
}

}  // namespace tabletop::sim
