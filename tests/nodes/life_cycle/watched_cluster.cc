#include "tests/nodes/life_cycle/watched_cluster.h"

#include <fmt/core.h>

#include <algorithm>

#include "nodes/client/upkeep_messages.h"

namespace tabletop::test {

std::string RowKey(int64_t number) { return fmt::format("row{:04}", number); }

std::vector<client::Descriptor> WatchedCluster::Tablets() {
  client::Catalog catalog(client());
  for (int tries = 0; tries < 100; ++tries, simulator().RunFor(100ms)) {
    std::vector<client::Descriptor> tablets;
    const auto keep = [&](client::Descriptor tablet) { tablets.push_back(std::move(tablet)); };
    if (Await(process(), catalog.ForEach(client::Level::kUser, keep)).ok()) return tablets;
  }
  ADD_FAILURE() << "the tablets do not tile their tables";
  return {};
}

absl::StatusOr<client::Descriptor> WatchedCluster::Flush(std::string row, bool major) {
  client::FlushRequest request{.row = std::move(row), .major = major, .request = process().env().random().Next()};
  return Await(process(), client().CallOwner(kTable, request.row, request, Deadline()));
}

int64_t WatchedCluster::Reached(std::string_view probe) const {
  return std::ranges::count_if(probes_.entries(), [&](const auto& entry) { return entry.event.probe == probe; });
}

sim::Process& WatchedCluster::KeepOneServer() {
  const std::vector<sim::Process*> servers = ProcessesOf(roles::Role::kTabletServer);
  for (size_t other = 1; other < servers.size(); ++other) servers[other]->Hold(), servers[other]->Kill();
  return *servers.front();
}

void WatchedCluster::RestartServers() {
  for (sim::Process* server : ProcessesOf(roles::Role::kTabletServer)) {
    if (!server->running()) server->Release();
  }
}

void WatchedCluster::ReadFor(Duration duration, int64_t rows, int64_t rate) {
  const auto read = [this](std::string row) -> Task<> {
    EXPECT_OK(co_await client().ReadRow(kTable, std::move(row), {}, Deadline()));
  };
  RunIn(process(), [&](Env& env) -> Task<> {
    Scope reads(env);
    for (const Time end = env.Now() + duration; env.Now() < end; co_await env.Sleep(Duration(1s) / rate)) {
      reads.Spawn(read(RowKey(env.random().Between(0, rows - 1))));
    }
    co_await reads.Join();
  });
}

}  // namespace tabletop::test
