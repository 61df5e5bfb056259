#include "scenarios/workloads/figures.h"

#include <algorithm>
#include <utility>

namespace tabletop::workloads {
namespace {

constexpr size_t kMaxDisruptions = 64;

// Outages come in the order of their ends.
void AddOutage(Figures& figures, const std::string& row, Duration start, Duration end) {
  if (end - start > figures.longest_outage.length()) figures.longest_outage = {row, start, end};
  if (end - start <= kPatience) return;

  std::vector<Disruption>& all = figures.disruptions;
  Disruption merged{start, end, 1, end - start};
  for (; !all.empty() && all.back().end >= merged.start; all.pop_back()) {
    merged.start = std::min(merged.start, all.back().start);
    merged.outages += all.back().outages;
    merged.longest = std::max(merged.longest, all.back().longest);
  }
  if (all.size() == kMaxDisruptions) all.erase(std::ranges::min_element(all, {}, &Disruption::longest));
  all.push_back(merged);
}

}  // namespace

std::optional<Duration> LostTime::Charge(const history::Operation& operation) {
  const bool served = operation.outcome == history::Outcome::kOk && operation.end - operation.start <= kPatience;
  if (served || operation.purpose != history::Purpose::kLoad) return std::nullopt;
  return operation.end - std::max(operation.start, std::exchange(charged_until_[operation.client], operation.end));
}

void Meter::Begin(const history::Operation& operation) { waiting_since_.try_emplace(operation.row, operation.start); }

void Meter::Finish(const history::Operation& operation) {
  using enum history::Outcome;
  ++(operation.outcome == kOk ? figures_.ok : operation.outcome == kFailed ? figures_.failed : figures_.unknown);
  if (const std::optional<Duration> lost = lost_.Charge(operation)) seconds_lost_ += Seconds(*lost);
  if (operation.outcome != kOk) return;
  if (operation.purpose == history::Purpose::kLoad) latencies_.Add(operation.end - operation.start);
  if (const auto waiting = waiting_since_.find(operation.row); waiting != waiting_since_.end()) {
    AddOutage(figures_, operation.row, waiting->second, operation.end);
    waiting_since_.erase(waiting);
  }
}

Figures Meter::Read(Duration now, double client_seconds) const {
  Figures figures = figures_;
  std::vector<std::pair<Duration, std::string>> unended;
  for (const auto& [row, start] : waiting_since_) unended.emplace_back(start, row);
  std::ranges::sort(unended);
  for (const auto& [start, row] : unended) AddOutage(figures, row, start, now);

  figures.p50 = latencies_.Percentile(50);
  figures.p99 = latencies_.Percentile(99);
  figures.max_latency = latencies_.longest();
  if (client_seconds > 0) figures.availability = std::max(0.0, 1 - seconds_lost_ / client_seconds);
  return figures;
}

}  // namespace tabletop::workloads
