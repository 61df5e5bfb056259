#include "nodes/master/load_board.h"

#include <algorithm>
#include <utility>

#include "engine/runtime/backoff.h"
#include "nodes/master/balance.h"

namespace tabletop::master {
namespace {

constexpr Duration kCarriedFor = 5s;

double RateIn(const client::LoadReport& report) {
  double rate = 0;
  for (const client::TabletLoad& load : report.tablets) rate += load.rate;
  return rate;
}

}  // namespace

LoadBoard::LoadBoard(rpc::Endpoint& endpoint, const Roster& roster, std::function<void()> on_overload)
    : endpoint_(endpoint),
      env_(endpoint.env()),
      roster_(roster),
      on_overload_(std::move(on_overload)),
      service_(endpoint) {
  service_.Serve(this, &LoadBoard::OnReport);
}

void LoadBoard::Canvass() {
  may_hold_dead_ = true;
  std::erase_if(met_, [this](ServerId server) { return !roster_.Has(server); });
  for (const auto& [id, server] : roster_.servers()) {
    if (met_.insert(id).second) scope_.Spawn(AskForReport(server));
  }
}

Task<> LoadBoard::AskForReport(Server server) {
  for (Backoff backoff(env_, 100ms, 5s); roster_.Has(server.id); co_await backoff.Pause()) {
    if ((co_await endpoint_.Call(server.address, client::ReportAgainRequest{}, 1s)).ok()) break;
  }
}

absl::StatusOr<Empty> LoadBoard::OnReport(client::LoadReport report) {
  may_hold_dead_ |= !roster_.Has(report.server);
  client::LoadReport& latest = reports_[report.server];
  if (report.sequence <= latest.sequence) return Empty{};
  const double rate = RateIn(report);
  total_rate_ += rate - RateIn(latest);
  latest = std::move(report);
  if (IsOverloaded(rate, total_rate_ / static_cast<double>(std::max<size_t>(1, roster_.servers().size())))) {
    on_overload_();
  }
  return Empty{};
}

void LoadBoard::Prune() {
  std::erase_if(carried_, [this](const auto& carried) { return carried.second.until <= env_.Now(); });
  if (!std::exchange(may_hold_dead_, false)) return;
  std::erase_if(reports_, [this](const auto& report) { return !roster_.Has(report.first); });
  total_rate_ = 0;
  for (const auto& [server, report] : reports_) total_rate_ += RateIn(report);
}

client::TabletLoad LoadBoard::Of(const client::Descriptor& tablet) const {
  client::TabletLoad load{tablet.id};
  if (const auto report = reports_.find(tablet.owner.id); report != reports_.end()) {
    const std::vector<client::TabletLoad>& loads = report->second.tablets;
    const auto found = std::ranges::lower_bound(loads, tablet.id, {}, &client::TabletLoad::tablet);
    if (found != loads.end() && found->tablet == tablet.id) load = *found;
  }
  if (const auto carried = carried_.find(tablet.id); carried != carried_.end() && env_.Now() < carried->second.until) {
    load.rate = std::max(load.rate, carried->second.rate);
  }
  return load;
}

void LoadBoard::Carry(const client::Descriptor& tablet) {
  if (const double rate = Of(tablet).rate; rate > 0) carried_[tablet.id] = {rate, env_.Now() + kCarriedFor};
}

}  // namespace tabletop::master
