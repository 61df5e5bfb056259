#include "sim/long_link.h"

#include <algorithm>

namespace tabletop::sim {
namespace {

Task<> SendOn(Env& env, Address to, std::string bytes) {
  env.Send(to, std::move(bytes));
  co_return;
}

}  // namespace

LongLink::LongLink(std::array<Simulator*, 2> sites, Duration latency, Translator translate)
    : sites_(sites),
      latency_(latency),
      translate_(std::move(translate)),
      posted_(sites[0]->director().env()),
      scope_(sites[0]->director().env()) {
  TT_CHECK(latency > 0s);
  for (const size_t site : {0, 1}) machines_[site] = sites_[site]->AddOutsideMachine(std::string(kMachine));
  Realign();
  scope_.Spawn(KeepInStep());
}

void LongLink::Join(std::string name, std::array<Address, 2> processes) {
  for (const size_t site : {0, 1}) {
    const Address to = processes[1 - site];
    sites_[site]->AddProcess(machines_[site], name, [=, this](Env& env) { return Listen(env, site, name, to); });
  }
}

void LongLink::Realign() {
  lead_ = sites_[1]->Now() - sites_[0]->Now();
  posted_.NotifyAll();
}

Task<> LongLink::Listen(Env& env, size_t site, std::string name, Address to) {
  Process* outlet = sites_[1 - site]->machine(machines_[1 - site]).FindProcess(name);
  env.SetReceiver([=, this](Address /*from*/, std::string bytes) {
    translate_(site, bytes);
    const Time sent = std::min(sites_[0]->Now(), site == 0 ? kNever : sites_[1]->Now() - lead_);
    letters_.emplace(sent + latency_, Letter{outlet, to, std::move(bytes)});
    posted_.NotifyAll();
  });
  co_await env.stop_requested().Raised();
}

// Nothing that the second site does can reach the first in less than the latency, so it may fall that far behind.
Task<> LongLink::KeepInStep() {
  for (;;) {
    const Time now = sites_[0]->Now();
    sites_[1]->RunUntil(now + lead_);
    bool delivered = false;
    for (; !letters_.empty() && letters_.begin()->first <= now; letters_.erase(letters_.begin())) {
      auto& [outlet, to, bytes] = letters_.begin()->second;
      if (outlet->running()) outlet->Spawn(SendOn(outlet->env(), to, std::move(bytes)));
      delivered = true;
    }
    const Time due = sites_[1]->NextDue();
    const Time step = delivered || due == kNever ? now + latency_ : std::max(now + latency_, due - lead_);
    co_await posted_.Next(letters_.empty() ? step : std::min(step, letters_.begin()->first));
  }
}

}  // namespace tabletop::sim
