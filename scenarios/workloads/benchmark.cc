#include "scenarios/workloads/benchmark.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "engine/runtime/describe.h"
#include "scenarios/workloads/actor.h"

namespace tabletop::workloads {

void Lap::Credit(Time began, size_t values) {
  const Duration inside = std::min(env_.Now(), end_) - std::max(began, counts_from_);
  if (inside > 0s) values_ += static_cast<double>(values) * Seconds(inside) / Seconds(env_.Now() - began);
}

Benchmark::Benchmark() {
  options.clients = 1;
  options.rate = "max";
}

std::vector<Setting> Benchmark::List() {
  std::vector<Setting> keys = Workload::List();
  std::erase_if(keys, [](const Setting& key) {
    return key.name == "rate" || key.name == "keys" || key.name == "deletes" || key.name == "preload" ||
           key.name == "value_size";
  });
  keys.insert(keys.end(), {{"value_size", Bounded{&options.value_size, 1, 16 * kMiB}},
                           {"in_flight", Bounded{&in_flight_, 1, 1000}},
                           {"start", Bounded{&start_, 0s, 1h}},
                           {"length", Bounded{&length_, 1ms, 1h}}});
  return keys;
}

// Only a client's first step runs a lap, so one that crashes adds nothing to the count.
Task<> Benchmark::Step(Actor& actor) const {
  Env& env = actor.env();
  if (!actor.table().notes<Progress>().runners.insert(actor.id()).second) {
    co_await env.Sleep(1s);
    co_return;
  }
  const Time start = env.Now() + start_;
  actor.Await("the end of its benchmark, for which duration must leave time");
  co_await env.Sleep(actor.random().Between(0s, start_ / 2));
  actor.Complain(co_await WarmUp(actor));
  co_await env.SleepUntil(start);

  Lap lap(env, length_);
  Scope streams(env);
  for (int64_t stream = 0; stream < in_flight_; ++stream) streams.Spawn(KeepStreaming(actor, lap));
  co_await streams.Join();
  env.Emit(LapFinished{lap.values_per_second()});
}

Task<> Benchmark::KeepStreaming(Actor& actor, Lap& lap) const {
  while (!lap.over()) {
    const absl::Status status = co_await Stream(actor, lap);
    actor.Complain(status);
    if (!status.ok()) co_await actor.env().Sleep(10ms);
  }
}

int64_t& Benchmark::AcknowledgedOf(Actor& actor, int64_t row) const {
  std::vector<int64_t>& acknowledged = actor.table().notes<Progress>().acknowledged;
  acknowledged.resize(options.rows);
  return acknowledged[row];
}

std::string Benchmark::ValueNumbered(uint64_t number) const {
  std::string value(options.value_size + sizeof(uint64_t), '\0');
  Random noise(number);
  for (size_t at = 0; at < options.value_size; at += sizeof(uint64_t)) {
    const uint64_t word = noise.Next();
    std::memcpy(&value[at], &word, sizeof word);
  }
  value.resize(options.value_size);
  return value;
}

absl::Status Benchmark::ExpectValue(uint64_t number, std::string_view bytes, std::string_view place) const {
  if (bytes == ValueNumbered(number)) return absl::OkStatus();
  return absl::DataLossError(fmt::format("{} gave {} bytes that were not written there", Quote(place), bytes.size()));
}

std::span<const Kind> BenchmarkKinds() {
  using enum RowOrder;
  static constexpr Kind kBenchmarks[] = {
      {"sequential-reads", "reads of one row after another", [] { return NewReadBenchmark(kSequential); }},
      {"random-reads", "reads of rows at random", [] { return NewReadBenchmark(kRandom); }},
      {"sequential-writes", "writes of one row after another", [] { return NewWriteBenchmark(kSequential); }},
      {"random-writes", "writes of rows at random", [] { return NewWriteBenchmark(kRandom); }},
      {"long-scans", "scans from a random row to the table's end", NewScanBenchmark},
      {"file-reads", "reads of whole files at random", NewFileReadBenchmark},
      {"file-writes", "each client writes a file of its own", NewFileWriteBenchmark},
  };
  return kBenchmarks;
}

}  // namespace tabletop::workloads
