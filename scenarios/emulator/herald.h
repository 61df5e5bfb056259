#pragma once

#include <iosfwd>
#include <optional>
#include <string_view>

#include "sim/observer.h"

namespace tabletop::emulator {

// Tells of each fault as it strikes and ends.
class Herald : public sim::Observer {
 public:
  explicit Herald(std::ostream& out) : out_(out) {}

  // Times count from here.
  void Start(Time origin) { origin_ = origin; }
  void Say(Time now, std::string_view news) const;

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;

 private:
  std::ostream& out_;
  std::optional<Time> origin_;
};

}  // namespace tabletop::emulator
