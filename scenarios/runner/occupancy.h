#pragma once

#include <map>
#include <string>
#include <utility>

#include "nodes/client/descriptor.h"
#include "scenarios/checks/session_ends.h"
#include "scenarios/history/operation.h"
#include "sim/observer.h"

namespace tabletop::runner {

// Which server has which of the users' rows, as the events tell, and the figures that follow from that.
class Occupancy : public sim::Observer, public history::Sink {
 public:
  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;
  void Finish(const history::Operation& operation) override;

  // The longest time from when rows lost their server until they had another.
  Duration longest_vacancy() const { return longest_vacancy_; }
  // The same, from when the lock cell ended that server's session.
  Duration longest_takeover() const { return longest_takeover_; }

  // The operations that succeed from then on are the load.
  void CountLoadFrom(Time from) { load_from_ = from; }
  // The busiest server's load over the mean of that many, with the tablets where they are now. Zero if there is none.
  double Imbalance(int64_t servers) const;

 private:
  struct Stay {
    const sim::Process* process = nullptr;
    TableId table;
    KeyRange range;
  };
  struct Vacancy {
    KeyRange range;
    client::ServerId left_by;
    Time since;
    Time session_ended = kNever;
  };
  using Stays = std::map<std::pair<client::ServerId, client::TabletId>, Stay>;

  Stays::iterator Vacate(Time now, Stays::iterator stay);
  void EndSession(Time now, client::ServerId server);
  void Fill(Time now, TableId table, const KeyRange& range);

  std::map<TableId, std::string> names_;
  Stays stays_;
  std::map<TableId, std::map<std::string, Vacancy>> vacancies_;  // By start.
  checks::SessionEnds session_ends_;
  Duration longest_vacancy_{};
  Duration longest_takeover_{};

  Time load_from_ = kNever;
  std::map<std::string, int64_t> load_;  // By row.
};

}  // namespace tabletop::runner
