#include "scenarios/shell/diary.h"

#include <algorithm>

#include "engine/paxos/events.h"
#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/files/client/events.h"
#include "nodes/lock/client/events.h"
#include "scenarios/runner/lifecycle.h"
#include "sim/machine.h"

namespace tabletop::shell {
namespace {

constexpr size_t kMostKept = 20'000;

constexpr std::string_view kRoutineEvents[] = {
    paxos::SlotApplied::kName,   paxos::SlotAcknowledged::kName,  lock::LeaseHeld::kName, files::AppendSynced::kName,
    client::LoadReported::kName, client::DescriptorStored::kName, ProbeReached::kName};

template <typename T>
void Keep(std::deque<T>& kept, T item) {
  if (kept.size() == kMostKept) kept.pop_front();
  kept.push_back(std::move(item));
}

}  // namespace

void Diary::OnEvent(Time now, const sim::Process& process, const Event& event) {
  Entry entry{now, process.full_name(), event.name(), event.Describe()};
  if (!echoes_.IsEcho(now, process, entry.fields)) Note(std::move(entry));
}

void Diary::OnProcessStart(Time now, const sim::Process& process) {
  Note({now, process.full_name(), runner::kProcessStarted});
}

void Diary::OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) {
  Note({now, process.full_name(), runner::kProcessEnded, runner::DescribeProcessEnd(reason)});
}

void Diary::OnPower(Time now, const sim::Machine& machine, bool on) {
  Note({now, machine.name(), on ? runner::kPowerOn : runner::kPowerOff});
}

void Diary::OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) {
  Keep(messages_, {now, &from, &to, rpc::ReadHeader(bytes, cluster_).value_or(rpc::Header{})});
}

void Diary::Note(Entry entry) {
  names_.insert(entry.name);
  const bool routine = std::ranges::count(kRoutineEvents, entry.name) > 0;
  if (listener_) listener_(entry, routine);
  Keep(routine ? routine_ : notable_, std::move(entry));
}

}  // namespace tabletop::shell
