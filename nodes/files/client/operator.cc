#include "nodes/files/client/operator.h"

#include "nodes/files/client/channel.h"

namespace tabletop::files {
namespace {

Task<absl::Status> Give(Channel& channel, OrderDomain order) { co_return (co_await channel.Make(order)).status(); }

}  // namespace

Task<absl::StatusOr<FleetState>> Operator::Survey() { return channel_.CallMaster(SurveyFleet{}, channel_.Deadline()); }

Task<absl::StatusOr<FileHealth>> Operator::Inspect(std::string path) {
  return channel_.CallMaster(InspectFile{std::move(path)}, channel_.Deadline());
}

Task<absl::Status> Operator::Drain(Domain domain) { return Give(channel_, {domain, OrderDomain::Order::kDrain}); }

Task<absl::Status> Operator::Return(Domain domain) { return Give(channel_, {domain, OrderDomain::Order::kReturn}); }

Task<absl::Status> Operator::Forget(Domain domain) { return Give(channel_, {domain, OrderDomain::Order::kForget}); }

}  // namespace tabletop::files
