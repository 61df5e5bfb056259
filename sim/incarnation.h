#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/env.h"
#include "engine/runtime/scope.h"
#include "sim/simulated_disk.h"
#include "sim/simulator.h"

namespace tabletop::sim {

// One run of a process: the Env that it sees, and its coroutines. Destroying it is a crash.
class Incarnation final : public Env {
 public:
  // `program` may be null, and must outlive this.
  Incarnation(Process& process, const Program& program, Random random);
  ~Incarnation() override;

  Time Now() const override { return clock_.Read(simulator_.Now()); }
  WallTime WallNow() const override { return clock_.ReadWall(simulator_.Now()); }
  Random& random() override { return random_; }
  SimulatedDisk& disk() override { return disk_; }
  Address address() const override { return process_.address(); }
  Task<absl::StatusOr<Address>> Resolve(std::string name) override;
  void Send(Address to, std::string message) override;
  Task<> Offload(ByteCount bytes, std::function<void()> work) override;

  using Env::Deliver;
  using Loop::NextDeadline;
  // `task` begins in the next turn.
  void Adopt(Task<> task) { adopted_.push_back(std::move(task)); }
  // Runs coroutines until all are waiting.
  void TakeTurn();
  // Set once it has asked to end.
  const std::optional<std::string>& exit_reason() const { return exit_reason_; }

 private:
  Task<> RunProgram(const Program& program);
  void Record(const Event& event) override;
  void OnExit(std::string_view reason) override { exit_reason_ = reason; }

  Process& process_;
  Simulator& simulator_;
  const Clock& clock_;
  Random random_;
  Random delays_;  // Apart from `random_`, so that the program's draws and the model's do not shift each other.
  SimulatedDisk disk_{*this, process_};
  std::optional<std::string> exit_reason_;
  bool in_turn_ = false;
  Scope scope_{*this};
  std::vector<Task<>> adopted_;
};

}  // namespace tabletop::sim
