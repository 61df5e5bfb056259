#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "engine/runtime/random.h"
#include "nodes/master/roster.h"

namespace tabletop::master {

// Whether a server with `rate` requests a second has enough more than the mean for that to be worth mending.
bool IsOverloaded(double rate, double mean);

// Which server should get a tablet, and which should give one up. It evens out first the servers' requests, and then,
// where that does no harm, how many tablets each has.
class Balance {
 public:
  struct Burden {
    int64_t tablets = 0;
    double rate = 0;      // Requests a second.
    int64_t replays = 0;  // Tablets that it has been given to recover.

    void operator+=(const Burden& more) { tablets += more.tablets, rate += more.rate, replays += more.replays; }
  };
  using Burdens = std::map<ServerId, Burden>;

  // What matters of a tablet that is to be placed.
  struct Candidate {
    double rate = 0;
    bool replays = false;         // It has a dead server's log to replay.
    std::vector<uint32_t> homes;  // The hosts that hold its data.
    bool served = false;          // It has a live owner, and so need not go anywhere.

    bool cold() const { return rate < 1; }
  };

  explicit Balance(const Servers& servers) : servers_(servers) { IndexServers(); }

  // Call it whenever the servers have changed.
  void IndexServers();
  // What a survey of one level found.
  void Reset(client::Level level, Burdens burdens);
  // What has been decided since.
  void Add(client::Level level, ServerId server, Burden more);
  // A server that did not answer is chosen last, until `until`.
  void Shun(ServerId server, Time now, Time until);

  // Tablets that must be recovered go round all the servers, which then work side by side. Otherwise it is a server
  // that holds the data, if the tablet would not put it above the mean, or else the least burdened; at random among
  // equals. Of many servers it weighs only those with the data and a sample. Nothing if there is no server.
  std::optional<Server> Choose(const Candidate& tablet, Time now, Random& random) const;
  // False if no move from it can improve anything.
  bool HasSurplus(ServerId server) const;
  // Whether the move makes things more even. No move that it allows calls for one back.
  bool Improves(const Candidate& tablet, ServerId from, ServerId to, Time now) const;
  // Whether the tablet overloads its server, and is too big a share of all the load for a move to cure that.
  bool CallsForSplit(const Candidate& tablet, ServerId owner) const;

 private:
  struct Mean {
    double tablets = 0;
    double rate = 0;
  };

  std::vector<Server> Shortlist(const Candidate& tablet, Random& random) const;
  Burden BurdenOf(ServerId server) const;
  Mean MeanBurden() const;
  bool IsShunned(ServerId server, Time now) const;

  const Servers& servers_;
  std::vector<Server> by_host_;
  std::array<Burdens, client::kLevels.size()> burdens_;
  std::array<Burden, client::kLevels.size()> totals_;
  std::map<ServerId, Time> shunned_until_;
};

}  // namespace tabletop::master
