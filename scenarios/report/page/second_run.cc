#include "scenarios/report/page/second_run.h"

#include <deque>
#include <map>

#include "scenarios/report/page/inquest.h"
#include "scenarios/report/page/wiretap.h"

namespace tabletop::page {
namespace {

constexpr size_t kMostInquests = 3;
// Of all decoded messages. Those of the last operations are left out once it is spent.
constexpr ByteCount kFieldsBudget = 2 * kMiB;

class PickFollower : public history::Sink {
 public:
  PickFollower(const std::vector<Sampler::Pick>& picks, Wiretap& wiretap) : wiretap_(wiretap) {
    for (const Sampler::Pick& pick : picks) followers_[pick.id];
  }

  void Begin(const history::Operation& operation) override {
    const auto picked = followers_.find(OperationId::Of(operation));
    if (picked != followers_.end()) picked->second = wiretap_.Follow(operation);
  }

  // Null unless the operation came to an end.
  const Follower* Find(const OperationId& id) const {
    const Follower* follower = followers_.at(id).get();
    return follower != nullptr && follower->operation() ? follower : nullptr;
  }

 private:
  Wiretap& wiretap_;
  std::map<OperationId, std::shared_ptr<Follower>> followers_;
};

// The page's operations, each of them once.
class Register {
 public:
  explicit Register(std::vector<Operation>& operations) : operations_(operations) {}

  int64_t Enter(const Follower& follower, const std::string& reason) {
    const auto [place, is_new] = places_.try_emplace(follower.id(), operations_.size());
    if (is_new) {
      for (Message& message : operations_.emplace_back(follower.Tell()).messages) {
        spent_ += message.fields.size();
        if (spent_ > kFieldsBudget) message.fields = "{}";
      }
    }
    operations_[place->second].reasons.push_back(reason);
    return place->second;
  }

 private:
  std::vector<Operation>& operations_;
  std::map<OperationId, int64_t> places_;
  ByteCount spent_ = 0;
};

}  // namespace

void RunAgain(const spec::Scenario& scenario, rpc::ClusterId cluster, const runner::Result& first,
              const std::vector<Sampler::Pick>& picks, runner::Options options, Data& data) {
  Wiretap wiretap(cluster);
  PickFollower picked(picks, wiretap);
  options.observers = {&wiretap};
  options.message_observer = &wiretap;
  options.sinks = {&wiretap, &picked};
  std::deque<Inquest> inquests;
  for (const runner::Verdict& check : first.checks) {
    if (check.passed || inquests.size() == kMostInquests) continue;
    options.observers.push_back(&inquests.emplace_back(scenario, check, wiretap));
    options.sinks.push_back(&inquests.back());
  }
  if (picks.empty() && inquests.empty()) return;
  data.summary.repeated = runner::Run(scenario, options).digest == first.digest;

  Register entries(data.operations);
  for (Inquest& inquest : inquests) {
    data.evidence.push_back(
        inquest.Conclude(first, [&](const Follower& follower) { return entries.Enter(follower, "on a failing row"); }));
  }
  for (const Sampler::Pick& pick : picks) {
    if (const Follower* follower = picked.Find(pick.id)) entries.Enter(*follower, pick.reason);
  }
}

}  // namespace tabletop::page
