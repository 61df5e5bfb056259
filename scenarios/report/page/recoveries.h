#pragma once

#include <array>
#include <map>
#include <vector>

#include "engine/rpc/frame.h"
#include "nodes/client/events.h"
#include "scenarios/report/page/data.h"
#include "scenarios/report/page/greatest.h"
#include "sim/observer.h"
#include "sim/topology.h"

namespace tabletop::page {

// Times the steps by which a lost server's tablets come to be served again. It keeps the longest recoveries.
class Recoveries : public sim::MessageObserver {
 public:
  explicit Recoveries(rpc::ClusterId cluster) : cluster_(cluster) {}

  void Observe(Time now, const sim::Process& process, const Event& event);
  void OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) override;

  // The tablet server on that machine, or zero.
  client::ServerId ServerOn(sim::MachineIndex machine) const;
  // The server's process or session has ended. Gives when it stopped being of use, which may be earlier.
  Time Lose(Time now, client::ServerId server, bool had_tablets);
  // One of a lost server's tablets is served again, or with no `serving`, was not by the end of the run.
  void Replace(Time now, client::LogId lost, const client::TabletServing* serving);
  // A client that was waiting for one of them has had its answer.
  void Reopen(Time now, client::ServerId lost);
  // The same as Replace, for a tablet that was unloaded.
  void Reload(Time since, Time now, sim::MachineIndex machine, client::Level level, bool finished);

  std::vector<Recovery> Conclude(Time end) const;

 private:
  static constexpr size_t kMost = 1000;

  struct Live {
    sim::MachineIndex machine = 0;
    Time doubtful = kNever;  // When its lease runs out, or sooner if it was paused or cut off since it was renewed.
  };
  // Of one of a lost server's logs. A step that has not happened is at time zero.
  struct Steps {
    Time fencing, barred, sealed, served, reopened;
    int64_t tablets = 0;
    uint64_t replayed = 0;
    bool finished = true;
  };
  struct Lost {
    sim::MachineIndex machine = 0;
    Time stopped, expired;
    std::array<Steps, client::kLevels.size()> logs;

    Duration Length() const;
  };

  Steps* Find(client::LogId log);
  void ForgetShortest();

  rpc::ClusterId cluster_;
  std::map<client::ServerId, Live> live_;
  std::map<sim::MachineIndex, client::ServerId> by_machine_;
  std::map<client::ServerId, Lost> lost_;
  std::map<rpc::CallId, client::ServerId> bars_;  // Those that have not been answered.
  Greatest<Duration, Recovery> reloads_{kMost / 10};
};

}  // namespace tabletop::page
