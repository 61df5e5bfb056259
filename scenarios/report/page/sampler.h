#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "scenarios/report/page/follower.h"
#include "scenarios/report/page/greatest.h"
#include "scenarios/report/page/wish.h"

namespace tabletop::page {

// Picks the few dozen operations of a run that are worth following. A call on many rows counts as one.
class Sampler : public sim::Observer, public history::Sink {
 public:
  struct Pick {
    OperationId id;
    std::string reason;
  };

  explicit Sampler(std::vector<Wish> wishes);

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void Begin(const history::Operation& operation) override;
  void Finish(const history::Operation& operation) override;

  // In the order in which to offer them. An operation may be picked for several reasons.
  std::vector<Pick> Picks() const;
  // The text of each wish that no operation matched.
  std::vector<std::string> Unmet() const;

 private:
  struct Aftermath {
    std::string fault;
    std::optional<OperationId> first;
    Greatest<Duration, OperationId> slowest{1};  // Of those that end before the next fault.
  };
  using Timed = std::pair<Duration, OperationId>;

  void Grant(const history::Operation& operation);
  void NoteMiss(const history::Operation& operation);
  void NoteSuccess(const history::Operation& operation);

  std::vector<Wish> wishes_;
  std::vector<std::vector<OperationId>> granted_;  // For each wish.
  std::optional<OperationId> first_;
  std::vector<Aftermath> aftermaths_;
  size_t faults_ = 0;
  Greatest<Duration, OperationId> slowest_{4};
  std::map<std::tuple<history::Outcome, history::Purpose, history::Kind>, OperationId> misses_;
  // For each table and kind, a sample that depends on nothing but hashes.
  std::map<std::pair<std::string, history::Kind>, Greatest<uint64_t, Timed>> usual_;
  std::pair<int64_t, Duration> last_call_{-1, {}};
};

}  // namespace tabletop::page
