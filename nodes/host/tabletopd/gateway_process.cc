#include "nodes/host/tabletopd/gateway_process.h"

#include <fmt/core.h>

#include "nodes/gateway/gateway.h"
#include "nodes/host/deployment/local_cluster.h"
#include "nodes/host/security/tokens.h"
#include "nodes/host/tabletopd/credentials.h"

namespace tabletop::tabletopd {
namespace {

std::string GatewayAddress(const Machine& machine) {
  return fmt::format("{}:{}", machine.address, machine.gateway_port);
}

}  // namespace

Task<absl::Status> ServeGateway(host::Process& process, rpc::Endpoint& endpoint, const Cluster& cluster,
                                const Machine& machine, std::function<void(uint16_t port)> listening) {
  const security::TokenChecker tokens(cluster.token_file());
  gateway::Options options{.cluster = cluster.ForRoles().ForClient(),
                           .post = [&](std::function<void()> work) { process.Post(std::move(work)); },
                           .address = GatewayAddress(machine),
                           .listening = std::move(listening)};
  options.authenticate = [&](std::string_view token) { return tokens.PrincipalOf(token); };
  if (!NeedsTokens(cluster)) {
    // The first token shuts it for as long as it runs.
    options.is_open = [file = std::filesystem::path(cluster.token_file()), open = true]() mutable {
      return open = open && IsAbsent(file);
    };
  }
  if (cluster.tls) {
    const security::TlsFiles files = cluster.TlsFilesOf(machine.name);
    options.tls = {files.certificate, files.key};
  }
  co_return co_await gateway::Serve(endpoint, std::move(options));
}

absl::Status RunGateway(const Cluster& cluster, const Member& member) {
  const Machine& machine = cluster.At(member.machine);
  RETURN_IF_ERROR(deployment::CheckPortIsFree(GatewayAddress(machine)));
  absl::Status health = absl::UnavailableError("it is waiting for the cluster to serve");
  host::Options options = cluster.OptionsFor(member);
  options.health = [&] { return health; };
  ASSIGN_OR_RETURN(const std::unique_ptr<host::Process> process, host::Process::Create(options));
  absl::Status outcome;
  RETURN_IF_ERROR(process->Run([&](Env& env) -> Task<> {
    rpc::Endpoint endpoint(env, cluster.id);
    outcome = co_await ServeGateway(*process, endpoint, cluster, machine, [&](uint16_t) { health = absl::OkStatus(); });
  }));
  return outcome;
}

}  // namespace tabletop::tabletopd
