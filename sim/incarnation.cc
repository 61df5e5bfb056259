#include "sim/incarnation.h"

namespace tabletop::sim {
namespace {

constexpr Duration kLookUpTime = 200us;
constexpr Duration kHandOffTime = 10us;

}  // namespace

Incarnation::Incarnation(Process& process, const Program& program, Random random)
    : process_(process),
      simulator_(process.simulator()),
      clock_(process.machine().clock()),
      random_(random),
      delays_(random_.Next()) {
  if (program) Adopt(RunProgram(program));
}

Incarnation::~Incarnation() {
  TT_CHECK(!in_turn_);
  Halt();
  adopted_.clear();
  scope_.Cancel();
}

Task<> Incarnation::RunProgram(const Program& program) {
  co_await program(*this);
  co_await Exit("finished");
}

void Incarnation::TakeTurn() {
  TT_CHECK(!in_turn_);
  in_turn_ = true;
  if (!adopted_.empty()) {
    for (Task<>& task : std::exchange(adopted_, {})) {
      if (!halted()) scope_.Spawn(std::move(task));
    }
  }
  RunTurn();
  in_turn_ = false;
}

Task<absl::StatusOr<Address>> Incarnation::Resolve(std::string name) {
  co_await Sleep(simulator_.hardware().Jittered(kLookUpTime, delays_));
  const Process* found = process_.machine().resolves_names() ? simulator_.FindProcess(name) : nullptr;
  if (found == nullptr) co_return absl::UnavailableError("cannot resolve " + Quote(name));
  co_return found->address();
}

void Incarnation::Send(Address to, std::string message) {
  Process* receiver = simulator_.FindProcess(to);
  if (receiver != nullptr && !halted()) simulator_.network().Send(process_, *receiver, std::move(message));
}

Task<> Incarnation::Offload(ByteCount bytes, std::function<void()> work) {
  const Hardware& hardware = simulator_.hardware();
  const Duration cost = hardware.Jittered(kHandOffTime + TransferTime(bytes, hardware.offload_bandwidth), delays_);
  co_await Sleep(process_.machine().processor().Enqueue(cost, simulator_.Now()) - simulator_.Now());
  work();
}

void Incarnation::Record(const Event& event) {
  if (!halted()) simulator_.recorder_.RecordEvent(process_, event);
}

}  // namespace tabletop::sim
