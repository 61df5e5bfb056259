#include "tests/faults/testbed.h"

#include <absl/strings/str_split.h>

namespace tabletop::faults {
namespace {

Task<> ReportMessages(Env& env) {
  env.SetReceiver([&env](Address, std::string message) { env.Emit(Heard{std::move(message)}); });
  co_await env.stop_requested().Raised();
}

}  // namespace

absl::StatusOr<Fault> ReadFault(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, "; ");
  ASSIGN_OR_RETURN(Fault fault, Fault::Make(parts[0]));
  for (size_t i = 1; i < parts.size(); ++i) {
    const size_t equals = parts[i].find('=');
    RETURN_IF_ERROR(fault.Set(parts[i].substr(0, equals), parts[i].substr(equals + 1)));
  }
  return fault;
}

Testbed::Testbed(uint64_t seed) : simulator(seed, {2, 2, 2}) {
  TT_CHECK(simulator.AddOutsideMachine("outside") == kOutside);
  for (const sim::MachineIndex machine : kEveryMachine) {
    for (const char* name : {"chunkserver", "tablet-server"}) simulator.AddProcess(machine, name, ReportMessages);
  }
  RunFor(0s);
}

void Testbed::Inject(const std::string& text) {
  ASSERT_OK_AND_ASSIGN(const Fault fault, ReadFault(text));
  injector.Start({fault});
  RunFor(0s);
}

sim::Process& Testbed::At(sim::MachineIndex machine, std::string_view name) const {
  return *simulator.machine(machine).FindProcess(name);
}

sim::StoredFile& Testbed::Store(sim::MachineIndex machine, const std::string& name, std::string_view bytes) const {
  sim::Directory& directory = At(machine).directory();
  sim::StoredFile& file = *directory.Create(name);
  file.Write(0, bytes);
  file.FinishSync(file.BeginSync());
  directory.SyncChanges(directory.changes());
  return file;
}

std::vector<test::EventLog<Heard>::Entry> Testbed::Send(sim::MachineIndex from, sim::MachineIndex to, int count) {
  const test::EventLog<Heard> heard(simulator);
  for (int sent = 0; sent < count; ++sent) At(from).env().Send(At(to).address(), std::to_string(1000 + sent));
  RunFor(20s);
  return heard.entries();
}

std::vector<MachineList> Testbed::Victims() const {
  std::vector<MachineList> victims;
  for (const Strike& strike : injector.strikes()) victims.push_back(strike.machines);
  return victims;
}

std::vector<Duration> Testbed::StrikeTimes() const {
  std::vector<Duration> times;
  for (const Strike& strike : injector.strikes()) times.push_back(strike.at - Time{});
  return times;
}

}  // namespace tabletop::faults
