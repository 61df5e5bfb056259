#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "faults/events.h"
#include "scenarios/report/page/clues.h"
#include "scenarios/report/page/wiretap.h"
#include "scenarios/runner/echoes.h"
#include "scenarios/runner/result.h"
#include "scenarios/spec/scenario.h"

namespace tabletop::page {

// Gathers the evidence for one failed check, from a second run: the operations on its row, the events that touched its
// subjects, and the faults that struck what they depended on.
class Inquest : public sim::Observer, public history::Sink {
 public:
  Inquest(const spec::Scenario& scenario, const runner::Verdict& failure, Wiretap& wiretap);

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessStart(Time now, const sim::Process& process) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;
  void Begin(const history::Operation& operation) override;
  void Finish(const history::Operation& operation) override;

  // `enter` adds an operation to the page, and gives its place there.
  Evidence Conclude(const runner::Result& result, const std::function<int64_t(const Follower&)>& enter);

 private:
  // Events of one kind. Keeping kinds apart stops the common from crowding out the rare.
  struct Reel {
    using Frame = std::pair<uint64_t, Happening>;  // With its place among all events.
    std::vector<Frame> first;                      // From the earliest time that the failure mentions.
    std::deque<Frame> last;
  };

  struct Strike {
    Suspect suspect;
    std::vector<uint32_t> machines;  // Sorted.
  };

  void Record(Happening happening, std::string_view sort = "");
  void OnStruck(Time now, const faults::FaultStruck& struck);
  void OnLifted(Time now, uint64_t strike);
  void Implicate();
  bool IsNamed(const Follower& follower) const;
  std::vector<Suspect> RankSuspects(const runner::Result& result);

  std::string check_;
  Clues clues_;
  Time until_ = clues_.at.value_or(kNever);
  Wiretap& wiretap_;
  runner::Focus focus_{clues_.subjects};
  runner::Echoes echoes_;

  uint64_t events_ = 0;
  std::map<std::pair<std::string, std::string_view>, Reel> reels_;  // By event and sort.
  std::optional<Time> removed_at_;                                  // When the file that the failure names was.
  bool thinned_ = false;

  std::map<uint64_t, Strike> in_force_;
  std::array<std::deque<Suspect>, 3> lifted_;  // The latest of the direct, the indirect, and the rest.

  std::vector<std::shared_ptr<Follower>> running_;
  std::vector<std::shared_ptr<Follower>> named_;
  std::deque<std::shared_ptr<Follower>> recent_;
  std::shared_ptr<Follower> last_write_;
};

}  // namespace tabletop::page
