#include "scenarios/report/page/wiretap.h"

#include <fmt/core.h>

#include "nodes/client/events.h"
#include "scenarios/runner/row_name.h"
#include "sim/simulator.h"

namespace tabletop::page {

template <typename Visit>
void Wiretap::ForEach(Time now, const Visit& visit) {
  std::erase_if(followers_, [&](const std::weak_ptr<Follower>& weak) {
    const std::shared_ptr<Follower> follower = weak.lock();
    if (follower == nullptr || !follower->Listens(now)) return true;
    visit(*follower);
    return false;
  });
}

std::shared_ptr<Follower> Wiretap::Follow(const history::Operation& begun) {
  std::shared_ptr<Follower> latest = followers_.empty() ? nullptr : followers_.back().lock();
  if (latest != nullptr && latest->id() == OperationId::Of(begun)) return latest;
  const auto table = tables_.find(runner::RowName::Parse(begun.row).table);
  const sim::Process* client = ProcessOf(begun.client);
  if (client == nullptr && begun.purpose == history::Purpose::kLoad) client = FindClient("client");  // That of steps.
  auto follower = std::make_shared<Follower>(begun, client, table == tables_.end() ? TableId() : table->second);
  followers_.push_back(follower);
  return follower;
}

const sim::Process* Wiretap::ProcessOf(int64_t client) const { return FindClient(fmt::format("client-{}", client)); }

const sim::Process* Wiretap::FindClient(const std::string& name) const {
  const auto found = clients_.find(name);
  return found == clients_.end() ? nullptr : found->second;
}

void Wiretap::OnEvent(Time now, const sim::Process& process, const Event& event) {
  if (const auto* created = event.As<client::TableCreated>()) tables_[created->name] = created->table;
  ForEach(now, [&](Follower& follower) { follower.OnEvent(now, process, event); });
}

// An observer hears only of the messages that arrive. A filter that changes nothing sees the lost ones too.
void Wiretap::OnProcessStart(Time /*now*/, const sim::Process& process) {
  if (process.name().starts_with("client")) clients_[process.name()] = &process;
  if (std::exchange(attached_, true)) return;
  process.simulator().network().filters().Add([this](const sim::Transit& transit) {
    Pass(transit.from.simulator().Now(), transit.from, transit.to, transit.bytes, &Follower::OnSent);
  });
}

void Wiretap::OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) {
  ForEach(now, [&](Follower& follower) { follower.OnProcessEnd(now, process, reason); });
}

// No filter sees what the director's machine sends or is sent.
void Wiretap::OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) {
  const auto sheltered = [](const sim::Process& end) { return end.machine().kind() == sim::Machine::Kind::kDirector; };
  if (sheltered(from) || sheltered(to)) Pass(now, from, to, bytes, &Follower::OnSent);
  Pass(now, from, to, bytes, &Follower::OnArrived);
}

void Wiretap::Pass(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes,
                   void (Follower::*hear)(const Post&)) {
  if (followers_.empty()) return;
  const std::optional<rpc::Header> header = rpc::ReadHeader(bytes, cluster_);
  if (header) ForEach(now, [&](Follower& follower) { (follower.*hear)({now, from, to, *header, bytes}); });
}

void Wiretap::Finish(const history::Operation& operation) {
  ForEach(Time(operation.end), [&](Follower& follower) {
    if (follower.id().start == operation.start && follower.id() == OperationId::Of(operation))
      follower.Finish(operation);
  });
}

}  // namespace tabletop::page
