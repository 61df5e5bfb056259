#include "scenarios/search/journal.h"

#include <fmt/core.h>

#include "sim/process.h"

namespace tabletop::search {

void Journal::Note(Time now, const sim::Process& process, std::string_view what, uint64_t contents,
                   const auto& describe) {
  const std::string& name = process_names_.try_emplace(process.address(), process.full_name()).first->second;
  const Entry entry = {now, &name, what, contents};
  if (!position_) {
    if (entries_.size() < kMaxEntries) entries_.push_back(entry);
    return;
  }
  const size_t index = (*position_)++;
  if (!difference_.empty() || index >= kMaxEntries || (index < entries_.size() && entries_[index] == entry)) return;

  std::string first = index < entries_.size() ? Tell(entries_[index]) : "it had ended";
  if (first == Tell(entry)) first += " with other contents";
  difference_ = fmt::format("two runs of this seed differ at event {}\nfirst run:  {}\nsecond run: {} {}", index + 1,
                            first, Tell(entry), describe());
}

void Journal::OnEvent(Time now, const sim::Process& process, const Event& event) {
  encoded_.clear();
  event.EncodeTo(encoded_);
  Note(now, process, event.name(), Checksum(encoded_), [&] { return event.Describe(); });
}

void Journal::OnProcessStart(Time now, const sim::Process& process) {
  Note(now, process, "started", 0, [] { return ""; });
}

void Journal::OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) {
  Note(now, process, "ended", Checksum(reason), [&] { return Quote(reason); });
}

void Journal::OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) {
  constexpr size_t kMostShown = 120;
  Note(now, from, "sent a message", Checksum(bytes, Checksum(to.full_name())),
       [&] { return fmt::format("to {}: {}", to.full_name(), Quote(bytes.substr(0, kMostShown))); });
}

std::string Journal::Tell(const Entry& entry) {
  return fmt::format("at {:.9f} s, {} {}", Seconds(entry.at.time_since_epoch()), *entry.process, entry.what);
}

std::string Journal::Difference() const {
  if (!difference_.empty()) return difference_;
  if (*position_ < entries_.size()) {
    return fmt::format("two runs of this seed differ at event {}\nfirst run:  {}\nsecond run: it had ended",
                       *position_ + 1, Tell(entries_[*position_]));
  }
  return fmt::format("two runs of this seed gave different results, though their first {} events were the same",
                     entries_.size());
}

}  // namespace tabletop::search
