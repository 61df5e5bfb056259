#include "sim/process.h"

#include <algorithm>

#include "sim/incarnation.h"
#include "sim/simulator.h"

namespace tabletop::sim {
namespace {

// A paused process's socket buffers. Later messages are dropped.
constexpr size_t kInboxSize = 4096;

}  // namespace

Process::Process(Simulator& simulator, Machine& machine, std::string name, Address address, Program program,
                 Restart restart)
    : simulator_(simulator),
      machine_(machine),
      name_(std::move(name)),
      full_name_(machine.name() + ":" + name_),
      address_(address),
      directory_(machine.drive().AddDirectory()),
      program_(std::move(program)),
      restart_(restart),
      random_(simulator.seed(), "supervisor/" + full_name_) {}

Process::~Process() = default;

bool Process::uses_disk() const { return running() && incarnation_->disk().used(); }

Env& Process::env() const {
  TT_CHECK(running());
  return *incarnation_;
}

void Process::Spawn(Task<> task) {
  TT_CHECK(running());
  incarnation_->Adopt(std::move(task));
  Wake();
}

void Process::Wake() { SetAlarm(simulator_.Now()); }

void Process::Kill(std::string_view reason) {
  if (!running()) return;
  incarnation_.reset();
  inbox_ = {};
  simulator_.recorder_.RecordEnd(*this, reason);
  StartAfter(simulator_.hardware().restart_delay);
}

void Process::RequestStop() {
  if (!running()) return;
  incarnation_->stop_requested().Raise();
  Wake();
}

void Process::Release() {
  TT_CHECK(holds_ > 0);
  --holds_;
  Wake();
}

void Process::Resume() {
  TT_CHECK(pauses_ > 0);
  --pauses_;
  Wake();
}

void Process::Start() {
  incarnation_ = std::make_unique<Incarnation>(*this, program_,
                                               Random(Mix(simulator_.seed(), ++starts_), "process/" + full_name_));
  simulator_.recorder_.RecordStart(*this);
  Wake();
}

void Process::StartAfter(Duration delay) {
  next_start_ = std::max(next_start_, simulator_.Now() + simulator_.hardware().Jittered(delay, random_));
  SetAlarm(next_start_);
}

// An alarm has gone off. It may be one that is no longer needed, which is harmless.
void Process::Run() {
  alarms_.pop_back();
  if (paused()) return;
  if (running()) {
    // After a pause, overdue timers race with the messages that waited.
    if (!inbox_.empty() && random_.Chance(0.5)) TakeTurn();
    for (Letter& letter : std::exchange(inbox_, {})) Receive(*letter.from, std::move(letter.bytes));
    TakeTurn();
  } else if (machine_.powered() && holds_ == 0 && (restart_ == Restart::kAlways || starts_ == 0)) {
    simulator_.Now() >= next_start_ ? Start() : SetAlarm(next_start_);
  }
}

void Process::Receive(const Process& from, std::string bytes) {
  if (!running()) return;
  if (paused()) {
    if (inbox_.size() < kInboxSize) inbox_.push_back({&from, std::move(bytes)});
    return;
  }
  ++received_;
  simulator_.recorder_.RecordMessage(from, *this, bytes);
  incarnation_->Deliver(from.address(), std::move(bytes));
  TakeTurn();
}

void Process::TakeTurn() {
  if (!running() || paused()) return;
  incarnation_->TakeTurn();
  if (incarnation_->exit_reason()) return Kill(std::string(*incarnation_->exit_reason()));

  const Time deadline = incarnation_->NextDeadline();
  const Clock& clock = machine_.clock();
  if (deadline == kNever || (!alarms_.empty() && clock.Read(alarms_.back()) <= deadline)) return;
  SetAlarm(clock.WhenItReads(deadline, simulator_.Now()));
}

// An alarm is never cancelled, and is set only if it is earlier than all the process's others. So a time-out that is
// cancelled, as nearly all are, seldom costs the scheduler anything.
void Process::SetAlarm(Time due) {
  if (!alarms_.empty() && alarms_.back() <= due) return;
  alarms_.push_back(due);
  simulator_.scheduler_.Add(due, *this);
}

}  // namespace tabletop::sim
