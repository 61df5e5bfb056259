#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "engine/runtime/scope.h"
#include "sim/simulator.h"

namespace tabletop::sim {

// Makes two simulators the sites of one world. Whoever runs the first runs the second too, in step with it, and a
// long-distance link carries messages between them.
//
// At each site the link is an outside machine, so faults on that machine's messages are faults of the link.
class LongLink {
 public:
  static constexpr std::string_view kMachine = "link";
  // Changes a message as it leaves a site.
  using Translator = std::function<void(size_t from_site, std::string& message)>;

  // `latency` is one way, and positive. Destroy it before either simulator, and after they last run.
  LongLink(std::array<Simulator*, 2> sites, Duration latency, Translator translate);

  // What either process sends to the process `name` of its site's link comes to the other, from that of its own.
  void Join(std::string name, std::array<Address, 2> processes);
  // Call it after running the second site by itself. Its clocks stay that much ahead.
  void Realign();

 private:
  struct Letter {
    Process* outlet;
    Address to;
    std::string bytes;
  };

  Task<> Listen(Env& env, size_t site, std::string name, Address to);
  Task<> KeepInStep();

  std::array<Simulator*, 2> sites_;
  Duration latency_;
  Translator translate_;
  std::array<MachineIndex, 2> machines_{};
  Duration lead_{};                      // Of the second site's time over the first's.
  std::multimap<Time, Letter> letters_;  // By when they arrive, in the first site's time.
  Signal posted_;
  Scope scope_;
};

}  // namespace tabletop::sim
