#include "tests/support/simulation.h"

#include <algorithm>
#include <memory>

namespace tabletop::test {
namespace {

struct Progress {
  bool finished = false;
  bool ended = false;  // Finished or cancelled.
};

Task<> Attend(Task<> task, Progress& progress) {
  co_await task;
  progress.finished = true;
}

// Cancels `task` once `limit` has passed.
Task<> Supervise(Env& env, Task<> task, Duration limit, std::shared_ptr<Progress> progress) {
  Scope scope(env);
  scope.Spawn(Attend(std::move(task), *progress));
  co_await Race(env, scope.Join(), [](Env& timer, Duration wait) -> Task<> { co_await timer.Sleep(wait); }(env, limit));
  progress->ended = true;
}

}  // namespace

sim::Process& AddClient(sim::Simulator& simulator, std::string machine_name) {
  return simulator.AddProcess(simulator.AddOutsideMachine(std::move(machine_name)), "client", nullptr);
}

void Await(sim::Process& process, Task<> task, Duration limit) {
  const auto progress = std::make_shared<Progress>();
  const uint64_t run = process.starts();
  const auto died = [&] { return !process.running() || process.starts() != run; };
  process.Spawn(Supervise(process.env(), std::move(task), limit, progress));
  if (!Eventually(process.simulator(), [&] { return progress->ended || died(); }, 2 * limit)) {
    process.Kill("stayed paused");  // The task may borrow from the caller.
  }
  if (progress->finished) return;
  ADD_FAILURE() << process.full_name()
                << (died() ? " ended before its task did" : "'s task did not finish in " + FormatDuration(limit));
}

bool Eventually(sim::Simulator& simulator, const std::function<bool()>& condition, Duration limit) {
  return simulator.RunUntil(condition, simulator.Now() + limit);
}

sim::FilterId Isolate(sim::Simulator& simulator, std::vector<sim::MachineIndex> machines) {
  return simulator.network().filters().Add([machines = std::move(machines)](sim::Transit& transit) {
    const auto inside = [&](const sim::Process& end) {
      return std::ranges::count(machines, end.machine().index()) > 0;
    };
    if (inside(transit.from) != inside(transit.to)) transit.dropped = true;
  });
}

}  // namespace tabletop::test
