#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/observer.h"
#include "sim/scheduler.h"

namespace tabletop::sim {

struct Counters {
  uint64_t steps = 0;     // Of the scheduler: arrivals of messages, and alarms.
  uint64_t events = 0;    // Emitted by processes.
  uint64_t messages = 0;  // Delivered.
  ByteCount message_bytes = 0;
};

// Folds all that happens into the digest and the counters, and passes it on to the observers.
class Recorder {
 public:
  explicit Recorder(const Scheduler& scheduler) : scheduler_(scheduler) {}

  uint64_t digest() const { return digest_; }
  const Counters& counters() const { return counters_; }

  void AddObserver(Observer& observer) { observers_.push_back(&observer); }
  void RemoveObserver(Observer& observer) { std::erase(observers_, &observer); }
  void SetMessageObserver(MessageObserver* observer) { message_observer_ = observer; }
  // Forgets every observer.
  void Detach();

  void RecordStep() { ++counters_.steps; }
  void RecordEvent(const Process& process, const Event& event);
  void RecordMessage(const Process& from, const Process& to, std::string_view bytes);
  void RecordStart(const Process& process);
  void RecordEnd(const Process& process, std::string_view reason);
  void RecordPower(const Machine& machine, bool on);

 private:
  void Fold(uint64_t who, uint64_t what);

  const Scheduler& scheduler_;
  uint64_t digest_ = 0;
  Counters counters_;
  std::vector<Observer*> observers_;
  MessageObserver* message_observer_ = nullptr;
  std::string encoded_;  // Kept for its capacity.
};

}  // namespace tabletop::sim
