#include "sim/recorder.h"

#include "sim/machine.h"

namespace tabletop::sim {

void Recorder::Detach() {
  observers_.clear();
  message_observer_ = nullptr;
}

void Recorder::Fold(uint64_t who, uint64_t what) {
  digest_ = Mix(Mix(Mix(digest_, scheduler_.now().time_since_epoch().count()), who), what);
}

void Recorder::RecordEvent(const Process& process, const Event& event) {
  ++counters_.events;
  encoded_.clear();
  event.EncodeTo(encoded_);
  Fold(process.address().value, Checksum(encoded_, event.type_id()));
  for (Observer* observer : observers_) observer->OnEvent(scheduler_.now(), process, event);
}

void Recorder::RecordMessage(const Process& from, const Process& to, std::string_view bytes) {
  ++counters_.messages;
  counters_.message_bytes += bytes.size();
  Fold(to.address().value, Checksum(bytes, from.address().value));
  if (message_observer_ != nullptr) message_observer_->OnMessage(scheduler_.now(), from, to, bytes);
}

void Recorder::RecordStart(const Process& process) {
  Fold(process.address().value, process.starts());
  for (Observer* observer : observers_) observer->OnProcessStart(scheduler_.now(), process);
}

void Recorder::RecordEnd(const Process& process, std::string_view reason) {
  Fold(process.address().value, Checksum(reason));
  for (Observer* observer : observers_) observer->OnProcessEnd(scheduler_.now(), process, reason);
}

void Recorder::RecordPower(const Machine& machine, bool on) {
  Fold(machine.index(), on ? 1 : 0);
  for (Observer* observer : observers_) observer->OnPower(scheduler_.now(), machine, on);
}

}  // namespace tabletop::sim
