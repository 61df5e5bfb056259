#include "nodes/files/chunkserver/scrubber.h"

#include <algorithm>

#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

Task<> ReadOrDoubt(Env& env, Replica& replica, std::function<Task<absl::Status>()> read) {
  constexpr int kTries = 3;
  Backoff backoff(env, 10ms, 1s);
  for (int tries = 0; tries < kTries; ++tries) {
    if ((co_await read()).ok()) co_return;
    co_await backoff.Pause();
  }
  Probe<"files.replica-unreadable">(env);
  replica.Doubt();
}

// Those with ids above `after`, up to `last`.
Task<> ScrubRange(Env& env, Store& store, ChunkId after, ChunkId last, ByteCount rate) {
  constexpr ByteCount kLeastCost = 16 * kKiB;
  for (auto replica = store.After(after); replica && replica->Report().chunk <= last;) {
    const Time next = env.Now() + TimeAtRate(std::max(replica->Report().length(), kLeastCost), rate);
    co_await ReadOrDoubt(env, *replica, [&] { return replica->CheckSlowly(rate); });
    co_await env.SleepUntil(next);
    replica = store.After(replica->Report().chunk);
  }
}

}  // namespace

// Newest first: those are the likeliest to have been open when the last run ended, and so to be stale.
Task<> ReadUnknown(Env& env, Store& store, const Settings& settings) {
  const auto& unknown = store.unknown();
  while (true) {
    for (auto above = unknown.end(); above != unknown.begin();) {
      const ChunkId chunk = *std::prev(above);
      const std::shared_ptr<Replica> replica = store.Find(chunk);
      co_await ReadOrDoubt(env, *replica, [&] { return replica->Glance(); });
      above = unknown.lower_bound(chunk);
    }
    if (unknown.empty()) co_await store.doubted().Next();
    co_await env.Sleep(settings.heartbeat);
  }
}

// A pass over a large disk takes days. Each starts somewhere else, so that restarts keep no replica from its turn.
Task<> Scrub(Env& env, Store& store, const Settings& settings) {
  for (Time next = env.Now() + env.random().Between(settings.scrub_interval / 2, settings.scrub_interval);;) {
    co_await env.SleepUntil(next);
    next = env.Now() + settings.scrub_interval;
    const ChunkId highest = store.highest();
    const ChunkId middle = store.PickAny(env.random());
    co_await ScrubRange(env, store, middle, highest, settings.scrub_rate);
    co_await ScrubRange(env, store, {}, middle, settings.scrub_rate);
  }
}

}  // namespace tabletop::files
