#include "scenarios/real/stand_ins.h"

#include <algorithm>
#include <csignal>

#include "faults/events.h"

namespace tabletop::real {
namespace {

constexpr Duration kTick = 10ms;
constexpr std::string_view kDiskLoss = "disk-loss";

bool KeepsFiles(deployment::Job job) { return IsSeated(job) || job == deployment::Job::kChunkserver; }

}  // namespace

StandIns::StandIns(const spec::Scenario& scenario, const deployment::Cluster& cluster,
                   deployment::Supervisor& supervisor, Env& env)
    : scenario_(scenario), supervisor_(supervisor), env_(env) {
  simulator_.AddObserver(chronicle_);
  simulator_.AddObserver(*this);
  for (sim::MachineIndex index = 0; index < cluster.machines.size(); ++index) {
    for (const deployment::Member& member : cluster.MembersOn(cluster.machines[index])) {
      pairs_[member].stand_in = &simulator_.AddProcess(index, std::string(NameOf(member.job)), nullptr);
      supervisor_.Start(member);
    }
  }
}

Task<absl::Status> StandIns::Afflict() {
  const Time origin = env_.Now();
  const Time end = Time{} + scenario_.duration;
  chronicle_.Open();
  injector_.Start(scenario_.faults);
  for (; simulator_.Now() < end; co_await env_.Sleep(kTick)) {
    simulator_.RunUntil(std::min(end, Time{} + (env_.Now() - origin)));
    CO_RETURN_IF_ERROR(co_await Mirror());
  }
  injector_.LiftAll();
  simulator_.RunFor(scenario_.cluster.hardware.boot_time + scenario_.cluster.hardware.restart_delay + 1min);
  co_return co_await Mirror();
}

// All who are to die are killed before any is waited for, so that they die together.
Task<absl::Status> StandIns::Mirror() {
  const auto wanted = [](const Pair& pair) { return pair.stand_in->running() && pair.disk_losses == 0; };
  for (auto& [member, pair] : pairs_) {
    if ((std::exchange(pair.ended, false) || !wanted(pair)) && std::exchange(pair.up, false)) {
      supervisor_.Stop(member, SIGKILL);
    }
  }
  co_await supervisor_.Stopped();
  for (auto& [member, pair] : pairs_) {
    if (std::exchange(pair.wipe, false)) CO_RETURN_IF_ERROR(supervisor_.Wipe(member));
    if (wanted(pair) && !std::exchange(pair.up, true)) supervisor_.Start(member);
    const bool was_paused = std::exchange(pair.paused, pair.stand_in->paused());
    if (pair.paused || was_paused) supervisor_.Signal(member, pair.paused ? SIGSTOP : SIGCONT);
  }
  co_return absl::OkStatus();
}

void StandIns::LoseDisks(const std::vector<sim::MachineIndex>& machines, int change) {
  for (auto& [member, pair] : pairs_) {
    if (!KeepsFiles(member.job) || !std::ranges::binary_search(machines, pair.stand_in->machine().index())) continue;
    pair.disk_losses += change;
    if (change > 0) pair.ended = pair.wipe = true;
  }
}

void StandIns::OnEvent(Time /*now*/, const sim::Process& /*process*/, const Event& event) {
  if (const auto* struck = event.As<faults::FaultStruck>(); struck != nullptr && struck->kind == kDiskLoss) {
    LoseDisks(struck->machines, +1);
  } else if (const auto* lifted = event.As<faults::FaultLifted>(); lifted != nullptr && lifted->kind == kDiskLoss) {
    LoseDisks(injector_.strikes()[lifted->strike].machines, -1);
  }
}

void StandIns::OnProcessEnd(Time /*now*/, const sim::Process& process, std::string_view /*reason*/) {
  for (auto& [member, pair] : pairs_) pair.ended |= pair.stand_in == &process;
}

void StandIns::WriteTo(runner::Result& result) const {
  chronicle_.WriteTo(result);
  result.counters.clear();  // The servers' own events are in their logs and metrics.
}

}  // namespace tabletop::real
