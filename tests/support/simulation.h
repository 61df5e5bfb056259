// Running a test's coroutines in the simulator:
//
//   sim::Simulator simulator(1, {3, 1, 1});
//   sim::Process& client = test::AddClient(simulator);
//   test::RunIn(client, [&](Env& env) -> Task<> { CO_ASSERT_OK(co_await env.disk().Create("a")); });
//   EXPECT_OK(test::Await(client, client.env().disk().Open("a")));
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/runtime/scope.h"
#include "sim/simulator.h"
#include "tests/support/assertions.h"

namespace tabletop::test {

inline constexpr Duration kPatience = 10min;

// An idle process, on an outside machine of its own.
sim::Process& AddClient(sim::Simulator& simulator, std::string machine_name = "client");

// Runs the simulator until `task` finishes in `process`. If the process ends or `limit` passes first, the task is
// cancelled and the test fails; a task that should have given a value then aborts the test program.
void Await(sim::Process& process, Task<> task, Duration limit = kPatience);

template <typename T>
T Await(sim::Process& process, Task<T> task, Duration limit = kPatience) {
  std::optional<T> result;
  const auto keep = [](Task<T> work, std::optional<T>& out) -> Task<> { out.emplace(co_await work); };
  Await(process, keep(std::move(task), result), limit);
  TT_CHECK(result.has_value());
  return std::move(*result);
}

// The same for a function from Env& to a Task. A lambda may capture, for it outlives its coroutine.
template <typename Function>
auto RunIn(sim::Process& process, Function function, Duration limit = kPatience) {
  return Await(process, function(process.env()), limit);
}

// Runs the simulator until `condition` holds. Gives false if `limit` passes first.
[[nodiscard]] bool Eventually(sim::Simulator& simulator, const std::function<bool()>& condition,
                              Duration limit = kPatience);

// Drops every message between `machines` and all others, until `simulator.network().filters().Remove(id)`.
sim::FilterId Isolate(sim::Simulator& simulator, std::vector<sim::MachineIndex> machines);

// Keeps every event of type T, for as long as it lives.
template <typename T>
class EventLog : private sim::Observer {
 public:
  struct Entry {
    Time time;
    const sim::Process* process;
    T event;
  };

  explicit EventLog(sim::Simulator& simulator) : simulator_(simulator) { simulator_.AddObserver(*this); }
  EventLog(const EventLog&) = delete;
  ~EventLog() override { simulator_.RemoveObserver(*this); }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  void OnEvent(Time now, const sim::Process& process, const Event& event) override {
    if (const T* wanted = event.As<T>()) entries_.push_back({now, &process, *wanted});
  }

  sim::Simulator& simulator_;
  std::vector<Entry> entries_;
};

}  // namespace tabletop::test
