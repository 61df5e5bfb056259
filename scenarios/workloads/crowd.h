#pragma once

#include <deque>
#include <optional>

#include "scenarios/workloads/actor.h"
#include "scenarios/workloads/venue.h"

namespace tabletop::roles {
struct ClusterConfig;
}

namespace tabletop::workloads {

// The workloads' own clients, each a guest of the venue.
class Crowd {
 public:
  Crowd(Venue& venue, const roles::ClusterConfig& config, Journal& journal);

  void Add(Table& table);
  int64_t size() const { return std::ssize(members_); }

  void Start();
  // For the director. Waits for the steps under way, and abandons those that outlast `deadline`.
  Task<> Stop(Time deadline);
  void Abandon();

  // How long the clients ran, summed over them.
  double seconds_spent() const;

 private:
  struct Member final : Venue::Guest {
    Member(Crowd& of, Table& table, Venue::Posting where);

    Task<> Run(rpc::Endpoint& endpoint, Location location) override;
    void OnEnd() override;
    void EndStep();

    Crowd& crowd;
    Venue::Posting posting;
    Actor actor;
    Random gaps;
    bool stepping = false;
  };

  Venue& venue_;
  const roles::ClusterConfig& config_;
  Journal& journal_;
  std::deque<Member> members_;

  // In true time.
  std::optional<Duration> started_;
  std::optional<Duration> stopped_;
  Duration overtime_{};  // Spent on steps after `stopped_`.
  int64_t stepping_ = 0;
  Signal all_idle_;
};

}  // namespace tabletop::workloads
