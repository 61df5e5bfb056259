#include "scenarios/workloads/crowd.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/history/events.h"
#include "scenarios/workloads/connection.h"

namespace tabletop::workloads {

Crowd::Crowd(Venue& venue, const roles::ClusterConfig& config, Journal& journal)
    : venue_(venue), config_(config), journal_(journal), all_idle_(venue.env()) {}

void Crowd::Add(Table& table) {
  const int64_t clients = table.options().clients;
  for (int64_t client = 0; client < clients; ++client) {
    Venue::Posting posting{fmt::format("{}-client-{}", table.name(), client)};
    if (table.options().placement == "spread") {
      posting.along = static_cast<double>(client) / static_cast<double>(clients);
    }
    members_.emplace_back(*this, table, std::move(posting));
  }
}

void Crowd::Start() {
  started_ = venue_.Now();
  for (Member& member : members_) venue_.Launch(member, member.posting);
}

Task<> Crowd::Stop(Time deadline) {
  stopped_ = venue_.Now();
  if (stepping_ > 0) co_await all_idle_.Next(deadline);
  for (const Member& member : members_) {
    if (member.stepping) venue_.env().Emit(history::ClientStuck{member.posting.name, member.actor.awaited()});
  }
  Abandon();
}

void Crowd::Abandon() {
  if (!stopped_) stopped_ = venue_.Now();
  for (Member& member : members_) {
    if (member.stepping) venue_.Kill(member);
  }
}

double Crowd::seconds_spent() const {
  if (!started_) return 0;
  const Duration each = stopped_.value_or(venue_.Now()) - *started_;
  return Seconds(each) * static_cast<double>(size()) + Seconds(overtime_);
}

Crowd::Member::Member(Crowd& of, Table& table, Venue::Posting where)
    : crowd(of),
      posting(std::move(where)),
      actor(of.size(), table, history::Purpose::kLoad, Random(of.venue_.seed(), posting.name), of.journal_),
      gaps(of.venue_.seed(), posting.name + "/pace") {}

Task<> Crowd::Member::Run(rpc::Endpoint& endpoint, Location location) {
  // A client that has fallen behind makes up this many calls, and forgoes the rest.
  constexpr int kCatchUp = 4;
  Env& env = endpoint.env();
  const Workload& workload = actor.table().workload();
  const Duration pace = workload.options.Pace();
  Connection connection(endpoint, crowd.config_, location, actor.table().name());
  actor.Connect(connection, workload.options.deadline);

  for (Time due = env.Now() + gaps.Between(0s, pace); !env.stop_requested().raised();) {
    if (due > env.Now()) co_await env.SleepUntil(due);
    if (crowd.stopped_) co_await env.SleepUntil(kNever);
    const Time began = env.Now();
    const int64_t calls = actor.calls();
    stepping = true;
    ++crowd.stepping_;
    co_await workload.Step(actor);
    EndStep();

    for (int64_t left = std::max<int64_t>(1, actor.calls() - calls); left > 0; --left) {
      due += gaps.Between(0s, 2 * pace);
    }
    // Time must pass even if a step takes none.
    due = std::max(due, env.Now() == began ? began + 1ms : env.Now() - kCatchUp * pace);
  }
}

void Crowd::Member::OnEnd() {
  actor.Abandon();
  EndStep();
}

void Crowd::Member::EndStep() {
  actor.Await("");
  if (!std::exchange(stepping, false)) return;
  if (crowd.stopped_) crowd.overtime_ += crowd.venue_.Now() - *crowd.stopped_;
  if (--crowd.stepping_ == 0) crowd.all_idle_.NotifyAll();
}

}  // namespace tabletop::workloads
