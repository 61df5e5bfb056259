#include "nodes/tablet/replication_service.h"

namespace tabletop::tablet {
namespace {

template <typename Request>
using ReplicaMethod = Task<absl::StatusOr<typename Request::Reply>> (Replica::*)(const Request&);

template <typename Request>
Task<absl::StatusOr<typename Request::Reply>> PassOn(const TabletMap& open, ReplicaMethod<Request> method,
                                                     const Request& request) {
  CO_ASSIGN_OR_RETURN(const std::shared_ptr<Tablet> tablet, open.Require(request.table, {request.row}));
  co_return co_await (tablet->replica().*method)(request);
}

Task<absl::StatusOr<replication::DeliverRequest::Reply>> PassOnDelivery(const TabletMap& open,
                                                                        replication::DeliverRequest request) {
  CO_ASSIGN_OR_RETURN(const std::shared_ptr<Tablet> tablet, open.Require(request.table, {request.shipment.rows.start}));
  co_return co_await tablet->replica().Deliver(std::move(request.shipment));
}

}  // namespace

ReplicationService::ReplicationService(rpc::Endpoint& endpoint, const TabletMap& open) : service_(endpoint) {
  const auto serve = [&]<typename Request>(ReplicaMethod<Request> method) {
    service_.Serve<Request>([&open, method](const Request& request) { return PassOn<Request>(open, method, request); });
  };
  serve(&Replica::Report);
  serve(&Replica::Tick);
  serve(&Replica::Collect);
  service_.Serve<replication::DeliverRequest>(
      [&open](replication::DeliverRequest request) { return PassOnDelivery(open, std::move(request)); });
}

}  // namespace tabletop::tablet
