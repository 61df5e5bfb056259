#include "scenarios/emulator/emulator.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "nodes/gateway/gateway.h"
#include "scenarios/emulator/herald.h"
#include "scenarios/emulator/mailbox.h"
#include "scenarios/runner/experiment.h"

namespace tabletop::emulator {
namespace {

using RealClock = std::chrono::steady_clock;

// The simulator may run this far ahead of real time, so that it need not sleep between a quick call's steps.
constexpr Duration kLead = 100us;
// One that has fallen behind still takes calls this often.
constexpr Duration kLongestSlice = 20ms;
// It makes up no more time than this, or clients would seem to have stalled for as long.
constexpr Duration kLongestLag = 200ms;
// gRPC times its waits no more finely than this.
constexpr Duration kPollGrain = 1ms;
// The last of the start-up, from the scenario's origin, is not paced.
constexpr Duration kHeadStart = 1s;

Task<> Perform(Mailbox::Work work) {
  work();
  co_return;
}

class Emulator {
 public:
  Emulator(spec::Scenario scenario, Place place, std::ostream& out, std::ostream& err)
      : place_(std::move(place)),
        out_(out),
        herald_(err),
        experiment_(std::move(scenario), {.observers = {&herald_}},
                    {.wall_start = std::chrono::system_clock::now() - 1min, .endless = true}) {}

  absl::Status Run();

 private:
  Task<> RunGateway(Env& env);
  void Announce(uint16_t port);
  WallTime WallClockOf(const sim::Machine& machine) const { return machine.clock().ReadWall(simulator_.Now()); }
  void StepWallClocks(Duration by);
  void KeepPace(sim::Process& gateway);
  std::vector<Mailbox::Work> AwaitWork(RealClock::time_point limit);
  void Advance(Time limit);

  Place place_;
  std::ostream& out_;
  Herald herald_;
  Mailbox mailbox_;
  std::function<void(Duration)> poll_;
  bool announced_ = false;
  absl::Status failure_;
  Time faults_end_ = kNever;
  runner::Experiment experiment_;
  sim::Simulator& simulator_ = experiment_.simulator();
};

// A client's timestamps and a server's must agree, as they would on one machine, so every wall clock is set exactly.
absl::Status Emulator::Run() {
  const sim::MachineIndex outside = simulator_.AddOutsideMachine("gateway");
  const sim::Machine& reference = simulator_.director().machine();
  for (const auto& machine : simulator_.machines())
    machine->StepWallClock(WallClockOf(reference) - WallClockOf(*machine));

  RETURN_IF_ERROR(experiment_.Boot());
  const Time origin = experiment_.origin();
  herald_.Start(origin);
  if (!experiment_.scenario().faults.empty()) faults_end_ = origin + experiment_.scenario().duration;
  sim::Process& gateway = simulator_.AddProcess(outside, "gateway", [this](Env& env) { return RunGateway(env); });
  experiment_.AdvanceTo(std::min(origin + kHeadStart, faults_end_), [this] { return announced_ || !failure_.ok(); });

  StepWallClocks(std::chrono::system_clock::now() - kLead - WallClockOf(reference));
  KeepPace(gateway);
  return failure_;
}

// A fault of `clients` may end it, and it then starts again on the same port.
Task<> Emulator::RunGateway(Env& env) {
  rpc::Endpoint endpoint(env, experiment_.config().id);
  failure_ = co_await gateway::Serve(endpoint, {.cluster = experiment_.config().ForClient(),
                                                .post = [this](Mailbox::Work work) { mailbox_.Post(std::move(work)); },
                                                .poll = &poll_,
                                                .address = place_.Format(),
                                                .listening = [this](uint16_t port) { Announce(port); }});
}

// Scripts wait for the first line, which is word for word that of Google's emulator.
void Emulator::Announce(uint16_t port) {
  if (std::exchange(announced_, true)) return;
  place_.port = port;
  out_ << fmt::format("Cloud Bigtable emulator running on {}\nexport BIGTABLE_EMULATOR_HOST={}\n",
                      place_.socket.empty() ? place_.Format() : place_.socket, place_.Format())
       << std::flush;
}

void Emulator::StepWallClocks(Duration by) {
  for (const auto& machine : simulator_.machines()) machine->StepWallClock(by);
}

// Sleeps until the simulator's next step is due or a call comes, catches up, and lets the call in.
void Emulator::KeepPace(sim::Process& gateway) {
  RealClock::time_point real_origin = RealClock::now() - simulator_.Now().time_since_epoch();
  const auto real_time = [&] { return Time(RealClock::now() - real_origin); };
  while (failure_.ok()) {
    const Time due = std::min({simulator_.NextDue(), faults_end_, simulator_.Now() + 1h});
    std::vector<Mailbox::Work> posted = AwaitWork(real_origin + due.time_since_epoch());
    if (!posted.empty()) Advance(real_time());
    for (Mailbox::Work& work : posted) {
      if (gateway.running()) gateway.Spawn(Perform(std::move(work)));
    }
    Advance(real_time() + kLead);
    if (const Duration lag = real_time() - simulator_.Now(); lag > kLongestLag) {
      real_origin += lag;
      StepWallClocks(lag);
    }
  }
}

// gRPC runs on this thread, so a call wakes no other.
std::vector<Mailbox::Work> Emulator::AwaitWork(RealClock::time_point limit) {
  const Duration wait = limit - RealClock::now();
  const bool in_grpc = poll_ && wait >= kPollGrain;
  if (poll_) poll_(in_grpc ? wait : 0s);
  return mailbox_.Take(in_grpc ? RealClock::time_point() : limit);
}

void Emulator::Advance(Time limit) {
  limit = std::min({limit, faults_end_, std::min(simulator_.NextDue(), limit) + kLongestSlice});
  if (limit >= simulator_.Now()) experiment_.AdvanceTo(limit);
  if (simulator_.Now() < faults_end_) return;
  faults_end_ = kNever;
  experiment_.injector().LiftAll();
  herald_.Say(simulator_.Now(), "the scenario's faults are over; the cluster goes on serving");
}

}  // namespace

spec::Scenario PlainScenario() {
  spec::Scenario scenario;
  scenario.cluster.racks = {{1}, {1}, {1}};
  scenario.cluster.seats = {.lock = {0}, .file_master = {1}, .master = {2}};
  sim::Hardware& hardware = scenario.cluster.hardware;
  hardware.loopback_latency = hardware.rack_latency = hardware.cluster_latency = hardware.outside_latency = 1us;
  hardware.disk_read_latency = hardware.disk_sync_latency = hardware.page_cache_latency = 1us;
  hardware.disk_seek_time = 0s;
  hardware.link_bandwidth = hardware.disk_bandwidth = hardware.offload_bandwidth = 1024 * kGiB;
  // One thread runs every server, so neither of these would repay its cost.
  scenario.settings.storage.compression_level = 0;
  scenario.settings.tablet.tablet_split_load = 1'000'000;
  scenario.settings.tablet.memtable_size = 16 * kMiB;  // As on real servers.
  // Deleted files are kept in memory here, and nobody can ask for them back.
  scenario.settings.files.trash_period = 1s;
  return scenario;
}

absl::Status Emulate(spec::Scenario scenario, const Place& place, std::ostream& out, std::ostream& err) {
  if (!scenario.cluster.has_tables()) {
    return absl::InvalidArgumentError("the scenario's cluster has no tables to serve; leave out cluster.services");
  }
  scenario.cluster.hardware.clock_error = 0;  // Or the wall clocks would wander off by seconds a day.
  return Emulator(std::move(scenario), place, out, err).Run();
}

}  // namespace tabletop::emulator
