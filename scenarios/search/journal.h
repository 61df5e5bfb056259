#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/address.h"
#include "sim/observer.h"

namespace tabletop::search {

// Finds where two runs of one scenario part ways. Let it watch the first, Rewind it, and let it watch the second.
class Journal : public sim::Observer, public sim::MessageObserver {
 public:
  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessStart(Time now, const sim::Process& process) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;
  void OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) override;

  void Rewind() { position_ = 0; }
  // The first thing that differed, in words.
  std::string Difference() const;

 private:
  static constexpr size_t kMaxEntries = 2'000'000;  // 80 MB.

  struct Entry {
    Time at;
    const std::string* process;
    std::string_view what;
    uint64_t contents;

    bool operator==(const Entry&) const = default;
  };

  // `describe` gives the contents as text, and is called only for the first difference.
  void Note(Time now, const sim::Process& process, std::string_view what, uint64_t contents, const auto& describe);
  static std::string Tell(const Entry& entry);

  std::vector<Entry> entries_;
  std::map<Address, std::string> process_names_;
  std::optional<size_t> position_;  // Of the second run.
  std::string difference_;
  std::string encoded_;  // Kept for its capacity.
};

}  // namespace tabletop::search
