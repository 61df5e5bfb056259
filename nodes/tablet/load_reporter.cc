#include "nodes/tablet/load_reporter.h"

#include <algorithm>
#include <cmath>

#include "nodes/client/events.h"

namespace tabletop::tablet {
namespace {

constexpr double kIdleRate = 1;
// Changes in a rate below these two are put down to chance.
constexpr double kNoiseRate = 5;
constexpr double kNoiseShare = 0.2;
// Between looks. It grows with the tablets, or loading or dropping many would cost their number squared.
constexpr Duration kLeastPause = 20ms;
constexpr Duration kPausePerTablet = 200us;

bool IsIdle(const client::TabletLoad& load) { return load.rate < kIdleRate && load.wish == client::Wish::kNone; }

bool IsNews(const LoadReporter::Loads& told, const LoadReporter::Loads& now) {
  size_t still_there = 0;
  for (const client::TabletLoad& load : now) {
    const auto found = std::ranges::lower_bound(told, load.tablet, {}, &client::TabletLoad::tablet);
    client::TabletLoad old;
    if (found != told.end() && found->tablet == load.tablet) old = *found, ++still_there;
    if (load.wish != old.wish || std::abs(load.rate - old.rate) > kNoiseRate + kNoiseShare * old.rate) return true;
  }
  return still_there < told.size();
}

}  // namespace

LoadReporter::LoadReporter(rpc::Endpoint& endpoint, const Context& context, std::function<Loads()> appraise)
    : context_(context), env_(context.env), appraise_(std::move(appraise)), service_(endpoint) {
  service_.Serve<client::ReportAgainRequest>([this](const auto&) -> absl::StatusOr<Empty> {
    told_.reset();
    LookSoon();
    return Empty{};
  });
  scope_.Spawn(Run());
}

// Reads leave no other trace, so an idle server still glances at its meters, about as often as it renews its lease.
Task<> LoadReporter::Run() {
  Duration pause{};
  for (Time next = kNever;; co_await env_.Sleep(pause)) {
    co_await look_.Raised(next);
    look_.Lower();
    Loads loads = appraise_();
    pause = std::max<Duration>(kLeastPause, kPausePerTablet * std::ssize(loads));
    const bool has_tablets = !loads.empty();
    bool busy = std::ranges::any_of(loads, [](const client::TabletLoad& load) { return load.rate >= kIdleRate; });
    std::erase_if(loads, IsIdle);
    if (!told_ || IsNews(*told_, loads)) busy &= co_await Report(std::move(loads));
    next = has_tablets || !told_ ? env_.Now() + (busy ? 1 : 4) * context_.settings.load_report_period : kNever;
  }
}

Task<bool> LoadReporter::Report(Loads loads) {
  told_ = loads;
  double rate = 0;
  for (const client::TabletLoad& load : loads) rate += load.rate;
  const client::LoadReport report{context_.server(), ++sequence_, std::move(loads)};
  const bool heard = (co_await context_.catalog.client().CallMaster(report, env_.Now() + 500ms)).ok();
  heard ? env_.Emit(client::LoadReported{context_.server(), rate}) : told_.reset();
  co_return heard;
}

}  // namespace tabletop::tablet
