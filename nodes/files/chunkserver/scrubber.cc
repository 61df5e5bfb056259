#include "nodes/files/chunkserver/scrubber.h"

#include <algorithm>

#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

Task<> CheckOrDoubt(Env& env, Replica& replica) {
  constexpr int kTries = 3;
  Backoff backoff(env, 10ms, 1s);
  for (int tries = 0; tries < kTries; ++tries) {
    if ((co_await replica.Check()).ok()) co_return;
    co_await backoff.Pause();
  }
  Probe<"files.replica-unreadable">(env);
  replica.Doubt();
}

// Unknown replicas count for nothing, so there is no pause between them.
Task<> CheckUnknown(Env& env, Store& store) {
  for (auto replica = store.After({}); replica; replica = store.After(replica->Report().chunk)) {
    if (!replica->Report().contents) co_await CheckOrDoubt(env, *replica);
  }
}

Task<> CheckAll(Env& env, Store& store, ByteCount rate) {
  for (auto replica = store.After({}); replica; replica = store.After(replica->Report().chunk)) {
    co_await CheckOrDoubt(env, *replica);
    co_await env.Sleep(TimeAtRate(std::max(replica->Report().length(), 4 * kKiB), rate));
  }
}

}  // namespace

Task<> Scrub(Env& env, Store& store, const Settings& settings) {
  Time next_pass = env.Now() + env.random().Between(settings.scrub_interval / 2, settings.scrub_interval);
  while (true) {
    co_await CheckUnknown(env, store);
    co_await env.SleepUntil(std::min(next_pass, env.Now() + 3 * settings.heartbeat));
    if (env.Now() < next_pass) continue;
    next_pass = env.Now() + settings.scrub_interval;
    co_await CheckAll(env, store, settings.scrub_rate);
  }
}

}  // namespace tabletop::files
