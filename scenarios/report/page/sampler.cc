#include "scenarios/report/page/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "engine/runtime/hash.h"
#include "faults/events.h"

namespace tabletop::page {
namespace {

constexpr size_t kPerWish = 10;
constexpr size_t kMostAftermaths = 8;
constexpr size_t kMostMisses = 8;
constexpr size_t kMostUsualKinds = 16;
constexpr size_t kUsualSample = 31;

}  // namespace

Sampler::Sampler(std::vector<Wish> wishes) : wishes_(std::move(wishes)), granted_(wishes_.size()) {}

void Sampler::OnEvent(Time now, const sim::Process& /*process*/, const Event& event) {
  const auto* struck = event.As<faults::FaultStruck>();
  if (struck == nullptr || ++faults_ > kMostAftermaths) return;
  aftermaths_.push_back({fmt::format("the {} at {:.3f}s", struck->kind, Seconds(now.time_since_epoch()))});
}

void Sampler::Begin(const history::Operation& operation) {
  if (operation.purpose != history::Purpose::kLoad) return;
  if (!first_) first_ = OperationId::Of(operation);
  for (Aftermath& aftermath : aftermaths_) {
    if (!aftermath.first) aftermath.first = OperationId::Of(operation);
  }
}

void Sampler::Finish(const history::Operation& operation) {
  Grant(operation);
  if (operation.outcome != history::Outcome::kOk) return NoteMiss(operation);
  const std::pair call(operation.client, operation.start);
  if (operation.purpose == history::Purpose::kLoad && std::exchange(last_call_, call) != call) NoteSuccess(operation);
}

void Sampler::Grant(const history::Operation& operation) {
  for (size_t wish = 0; wish < wishes_.size(); ++wish) {
    std::vector<OperationId>& granted = granted_[wish];
    if (granted.size() == kPerWish || !wishes_[wish].Matches(operation)) continue;
    const bool same_call =
        !granted.empty() && granted.back().client == operation.client && granted.back().start == operation.start;
    if (!same_call) granted.push_back(OperationId::Of(operation));
  }
}

void Sampler::NoteMiss(const history::Operation& operation) {
  if (misses_.size() == kMostMisses) return;
  misses_.try_emplace({operation.outcome, operation.purpose, operation.kind}, OperationId::Of(operation));
}

void Sampler::NoteSuccess(const history::Operation& operation) {
  const OperationId id = OperationId::Of(operation);
  const Duration latency = operation.end - operation.start;
  slowest_.Offer(latency, id);
  if (faults_ > 0 && faults_ <= kMostAftermaths) aftermaths_.back().slowest.Offer(latency, id);

  std::pair sort(operation.row.substr(0, operation.row.find('/')), operation.kind);
  if (usual_.size() == kMostUsualKinds && !usual_.contains(sort)) return;
  usual_.try_emplace(std::move(sort), kUsualSample)
      .first->second.Offer(Mix(id.start.count(), id.client), {latency, id});
}

std::vector<Sampler::Pick> Sampler::Picks() const {
  std::vector<Pick> picks;
  for (size_t wish = 0; wish < wishes_.size(); ++wish) {
    for (const OperationId& id : granted_[wish]) picks.push_back({id, "asked for, as " + wishes_[wish].text});
  }
  for (const auto& [sort, sample] : usual_) {
    std::vector<Timed> timed;
    timed.reserve(sample.items().size());
    for (const auto& [hash, item] : sample.items()) timed.push_back(item);
    std::ranges::sort(timed);
    picks.push_back({timed[timed.size() / 2].second, fmt::format("a typical {}", NameOf(sort.second))});
  }
  if (first_) picks.push_back({*first_, "the first of all, whose client has nothing cached"});
  for (bool first = true; const auto& [latency, id] : std::views::reverse(slowest_.items())) {
    picks.push_back({id, std::exchange(first, false) ? "the slowest of all" : "among the slowest"});
  }
  for (const auto& [sort, id] : misses_) {
    const bool failed = std::get<history::Outcome>(sort) == history::Outcome::kFailed;
    picks.push_back({id, failed ? "the first of its kind to fail" : "the first of its kind with an unknown outcome"});
  }
  for (const Aftermath& aftermath : aftermaths_) {
    if (aftermath.first) picks.push_back({*aftermath.first, "the first after " + aftermath.fault});
    for (const auto& [latency, id] : aftermath.slowest.items())
      picks.push_back({id, "the slowest after " + aftermath.fault});
  }
  return picks;
}

std::vector<std::string> Sampler::Unmet() const {
  std::vector<std::string> unmet;
  for (size_t wish = 0; wish < wishes_.size(); ++wish) {
    if (granted_[wish].empty()) unmet.push_back(wishes_[wish].text);
  }
  return unmet;
}

}  // namespace tabletop::page
