#include "nodes/gateway/gateway.h"

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>

#include <map>

#include "nodes/gateway/events.h"
#include "nodes/gateway/methods.h"
#include "nodes/gateway/port.h"

namespace tabletop::gateway {
namespace {

constexpr size_t kMostCalls = 20'000;

Task<> Grace(Env& env) { co_await env.Sleep(2s); }

class Gateway {
 public:
  Gateway(rpc::Endpoint& endpoint, const Options& options) : endpoint_(endpoint), options_(options) {}

  Task<absl::Status> Run();

 private:
  Task<> AwaitCluster();
  Task<> Stop();
  Task<> Attend(std::shared_ptr<Stream> stream);
  Task<absl::Status> Answer(Call& call, const Method& method);
  absl::StatusOr<client::Client*> Admit(const Call& call);
  client::Client& ClientFor(const std::string& principal);

  rpc::Endpoint& endpoint_;
  Env& env_ = endpoint_.env();
  const Options& options_;
  std::map<std::string, client::Client> clients_;  // By principal.
  Granularities granularities_;
  Budgets budgets_{env_};
  std::shared_ptr<Port> port_;
  absl::flat_hash_set<Call*> calls_;
  Scope attending_{env_};
};

Task<absl::Status> Gateway::Run() {
  co_await AwaitCluster();
  if (env_.stop_requested().raised()) co_return absl::OkStatus();
  CO_ASSIGN_OR_RETURN(port_,
                      Port::Open(env_, options_, [this](auto stream) { attending_.Spawn(Attend(std::move(stream))); }));
  env_.Emit(PortOpened{port_->number(), options_.tls.has_value()});
  if (options_.listening) options_.listening(port_->number());
  co_await env_.stop_requested().Raised();
  co_await Stop();
  co_return absl::OkStatus();
}

// METADATA is the last of the cluster's own parts to start.
Task<> Gateway::AwaitCluster() {
  client::Client& client = ClientFor(options_.cluster.principal);
  for (Backoff backoff(env_, 10ms, 100ms); !env_.stop_requested().raised(); co_await backoff.Pause()) {
    if ((co_await client.ReadRow(client::kMetadataName, "any", {}, env_.Now() + 500ms)).ok()) break;
  }
}

// Left to gRPC, every call that is cut short would be UNAVAILABLE, which invites its client to repeat it.
Task<> Gateway::Stop() {
  co_await Race(env_, attending_.Join(), Grace(env_));
  for (Call* call : calls_) call->Abort("the gateway has stopped");
}

Task<> Gateway::Attend(std::shared_ptr<Stream> stream) {
  Call call(env_, std::move(stream), budgets_);
  calls_.insert(&call);
  const absl::Cleanup forget = [&] { calls_.erase(&call); };
  const Method& method = FindMethod(call.method());
  absl::Status outcome = absl::CancelledError();
  co_await Race(env_, call.Cancellation(), Into(outcome, Answer(call, method)));
  if (CallMeter* meter = env_.call_meter()) {
    meter->Note(CallMeter::Side::kServer, method.id, outcome.code(), env_.Now() - call.arrival());
  }
}

Task<absl::Status> Gateway::Answer(Call& call, const Method& method) {
  const absl::StatusOr<client::Client*> client = Admit(call);
  absl::Status status = client.status();
  if (client.ok()) status = co_await method.answer({call, **client, granularities_});
  co_return co_await call.Finish(std::move(status));
}

// It looks only at the headers, so a request that is turned away is never read.
absl::StatusOr<client::Client*> Gateway::Admit(const Call& call) {
  if (env_.stop_requested().raised()) return absl::UnavailableError("the gateway is stopping");
  if (calls_.size() > kMostCalls) return absl::UnavailableError("the gateway has as many calls as it can take");
  if (!options_.authenticate || (options_.is_open && options_.is_open())) return &ClientFor(options_.cluster.principal);

  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view header = call.Header("authorization");
  if (!absl::StartsWithIgnoreCase({header.data(), header.size()}, {kScheme.data(), kScheme.size()})) {
    return absl::UnauthenticatedError("the call has no token; send one as \"authorization: Bearer TOKEN\"");
  }
  const absl::StatusOr<std::string> principal = options_.authenticate(header.substr(kScheme.size()));
  if (principal.ok()) return &ClientFor(*principal);
  // The caller is still a stranger, and so is told nothing of the gateway's files.
  if (absl::IsUnavailable(principal.status())) return absl::UnavailableError("the gateway cannot read its token file");
  return absl::UnauthenticatedError("the token is unknown or revoked; ask an operator for another");
}

client::Client& Gateway::ClientFor(const std::string& principal) {
  if (const auto known = clients_.find(principal); known != clients_.end()) return known->second;
  client::Config config = options_.cluster;
  config.principal = principal;
  return clients_.try_emplace(principal, endpoint_, config).first->second;
}

}  // namespace

Task<absl::Status> Serve(rpc::Endpoint& endpoint, Options options) {
  Gateway gateway(endpoint, options);
  co_return co_await gateway.Run();
}

}  // namespace tabletop::gateway
