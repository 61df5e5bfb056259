#include "nodes/files/client/channel.h"

#include <fmt/format.h>

#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

// Each takes a lane, and the master remembers only so many.
constexpr int64_t kEditsAtOnce = 64;

}  // namespace

Channel::Channel(rpc::Endpoint& endpoint, const std::vector<std::string>& masters, Location location, Settings settings)
    : endpoint_(endpoint),
      location_(location),
      settings_(std::move(settings)),
      track_record_(endpoint.env(), settings_),
      master_(endpoint, masters),
      shadows_(endpoint.env(), masters),
      editing_(endpoint.env(), kEditsAtOnce) {}

// The tick on a ticket is never raised for a retry: the master may have forgotten that it made the edit.
Task<absl::StatusOr<Outcome>> Channel::Make(Edit edit) {
  const Time deadline = Deadline();
  const Semaphore::Permit turn = co_await editing_.Acquire();
  if (env().Now() > seen_at_ + settings_.patience) {
    CO_RETURN_IF_ERROR((co_await CallMaster(ReadTick{}, deadline)).status());
  }
  for (Lane lane = TakeLane(); env().Now() < deadline;) {
    MakeEdit request{{lane.Next(), seen_}, edit, track_record_.Advise()};
    absl::StatusOr<Outcome> outcome = co_await CallMaster(std::move(request), deadline);
    if (!outcome.ok() || !outcome->overtaken) co_return outcome;
    Probe<"files.request-overtaken">(env());
  }
  co_return GiveUp(absl::DeadlineExceededError("it ran out of time"));
}

void Channel::See(Tick tick) {
  seen_ = std::max(seen_, tick);
  seen_at_ = env().Now();
}

bool Channel::MayPass(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) || absl::IsResourceExhausted(status) ||
         absl::IsAborted(status);
}

absl::Status Channel::GiveUp(const absl::Status& cause) {
  return absl::UnavailableError(fmt::format("the file master did not finish the request: {}", MessageOf(cause)));
}

Task<absl::StatusOr<AskShadow::Reply>> Channel::CallShadows(AskShadow request, Duration tolerance, Time deadline) {
  Backoff backoff(env(), 20ms, 500ms);
  for (Duration timeout = 2 * track_record_.Timeout(0);; timeout = std::min(2 * timeout, settings_.patience / 4)) {
    auto best = co_await CallEachShadow(request, std::min(tolerance, 2 * settings_.heartbeat), timeout);
    if (best && best->staleness <= tolerance) co_return *std::move(best);
    if (env().Now() >= deadline) {
      co_return absl::UnavailableError(
          best ? fmt::format("every file master that answers may be over {} out of date", FormatDuration(tolerance))
               : "no file master answers");
    }
    co_await backoff.Pause();
  }
}

// Stops at the first that is fresh `enough`. Otherwise the one that knows most is at least as fresh as any other.
Task<std::optional<AskShadow::Reply>> Channel::CallEachShadow(const AskShadow& request, Duration enough,
                                                              Duration timeout) {
  const size_t count = shadows_.addresses().size();
  const size_t first = shadow_ ? *shadow_ : env().random().Below(count);
  std::optional<AskShadow::Reply> best;
  for (size_t step = 0; step < count && (!best || best->staleness > enough); ++step) {
    const size_t seat = (first + step) % count;
    const Address address = co_await shadows_.Find(seat);
    if (!address) continue;
    auto reply = co_await endpoint_.Call(address, request, timeout);
    if (!reply.ok()) continue;
    const Duration staleness = std::min(reply->staleness, best ? best->staleness : kForever);
    if (!best || reply->changes >= best->changes) {
      best = *std::move(reply);
      shadow_ = seat;
    }
    best->staleness = staleness;
  }
  co_return best;
}

absl::Status About(const std::string& path, const absl::Status& status) {
  return {status.code(), fmt::format("{}: {}", Quote(path), MessageOf(status))};
}

}  // namespace tabletop::files
