#include "scenarios/runner/ferries.h"

#include <fmt/core.h>

#include "engine/rpc/service.h"
#include "nodes/replication/ferry.h"

namespace tabletop::runner {
namespace {

// A real ferry is one program with a foot in each cluster. Here it is two processes, and this goes between them.
struct ConsignRequest {
  static constexpr std::string_view kName = "ferry.Consign";
  using Reply = Empty;
  std::string table;
  replication::Shipment shipment;
  TT_FIELDS(table, shipment);
};

Task<> RunHalfOfFerry(Env& env, const roles::ClusterConfig& config, std::string name) {
  rpc::Endpoint endpoint(env, config.id);
  client::Client client(endpoint, config.ForClient());
  rpc::Service service(endpoint);
  service.Serve<ConsignRequest>([&](ConsignRequest request) -> Task<absl::StatusOr<Empty>> {
    CO_RETURN_IF_ERROR(co_await replication::Deliver(client, std::move(request.table), std::move(request.shipment)));
    co_return Empty{};
  });
  const auto carry = [&](std::string table, replication::Shipment shipment) -> Task<absl::Status> {
    CO_ASSIGN_OR_RETURN(const Address link, co_await env.Resolve(fmt::format("{}:{}", sim::LongLink::kMachine, name)));
    const ConsignRequest request{std::move(table), std::move(shipment)};
    co_return (co_await endpoint.Call(link, request, replication::kDeliveryPatience)).status();
  };
  bool stopped = false;
  co_await Race(env, replication::RunFerry(client, std::string(Ferries::kPeer), carry),
                Into(stopped, env.stop_requested().Raised()));
}

// A message that was damaged stays so.
void Reseal(std::string& frame, rpc::ClusterId from, rpc::ClusterId to) {
  if (const std::optional<rpc::Header> header = rpc::ReadHeader(frame, from)) rpc::WriteHeader(frame, *header, to);
}

}  // namespace

Ferries::Ferries(std::array<sim::Simulator*, 2> sites, std::array<const roles::ClusterConfig*, 2> configs,
                 Duration latency)
    : link_(sites, latency,
            [configs](size_t from, std::string& frame) { Reseal(frame, configs[from]->id, configs[1 - from]->id); }) {
  for (const bool last : {false, true}) {
    const std::string name = last ? "second-ferry" : "ferry";
    const auto add = [&](size_t site) {
      const auto program = [config = configs[site], name](Env& env) { return RunHalfOfFerry(env, *config, name); };
      return sites[site]->AddProcess(last ? sites[site]->topology().machines() - 1 : 0, name, program).address();
    };
    link_.Join(name, {add(0), add(1)});
  }
}

}  // namespace tabletop::runner
