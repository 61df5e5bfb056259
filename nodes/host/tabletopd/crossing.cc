#include "nodes/host/tabletopd/crossing.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <map>
#include <thread>

#include "nodes/host/deployment/tool.h"
#include "nodes/host/events.h"
#include "nodes/replication/events.h"
#include "nodes/replication/ferry.h"

namespace tabletop::tabletopd {
namespace {

// The ferry's foot in one cluster. The other shore's thread uses only its process's Post.
class Shore {
 public:
  absl::Status Open(const deployment::Cluster& cluster, const std::string& metrics) {
    cluster_ = &cluster;
    ASSIGN_OR_RETURN(host::Options options, deployment::ClientOptions(cluster));
    options.name = "ferry/" + PeerName(cluster);
    options.metrics = metrics;
    options.on_event = [this](const Event& event) {
      const auto* measured = event.As<replication::LagMeasured>();
      if (measured == nullptr) return;
      running_->connection.env.Emit(host::GaugeRead{"tabletop_replication_lag_seconds",
                                                    "The age of the oldest change not known to be at both sites.",
                                                    {{"table", measured->table}},
                                                    Seconds(measured->lag)});
    };
    ASSIGN_OR_RETURN(process_, host::Process::Create(options));
    return absl::OkStatus();
  }

  absl::Status Run(Shore& other) {
    absl::Status status = process_->Run([&](Env& env) { return Ferry(env, other); });
    other.process_->RequestStop();
    return status;
  }

 private:
  struct Running {
    deployment::Connection connection;
    std::map<uint64_t, absl::Status> receipts;  // For shipments that have gone across, by number.
    Signal receipt_came{connection.env};
    Scope deliveries{connection.env};
  };

  Task<> Ferry(Env& env, Shore& other) {
    Running running{{env, *cluster_}};
    running_ = &running;
    const absl::Cleanup stop = [this] { running_ = nullptr; };
    const auto carry = [&](std::string table, replication::Shipment shipment) {
      return Carry(other, std::move(table), std::move(shipment));
    };
    bool stopped = false;
    co_await Race(env, replication::RunFerry(running.connection.client, PeerName(*other.cluster_), carry),
                  Into(stopped, env.stop_requested().Raised()));
  }

  Task<absl::Status> Carry(Shore& other, std::string table, replication::Shipment shipment) {
    const uint64_t number = ++carried_;
    other.process_->Post([this, &other, number, table = std::move(table), shipment = std::move(shipment)]() mutable {
      if (other.running_ == nullptr) return;
      other.running_->deliveries.Spawn(other.Deliver(*this, number, std::move(table), std::move(shipment)));
    });
    while (!running_->receipts.contains(number)) co_await running_->receipt_came.Next();
    co_return std::move(running_->receipts.extract(number).mapped());
  }

  Task<> Deliver(Shore& sender, uint64_t number, std::string table, replication::Shipment shipment) {
    absl::Status status =
        co_await replication::Deliver(running_->connection.client, std::move(table), std::move(shipment));
    sender.process_->Post([&sender, number, status = std::move(status)] {
      if (sender.running_ == nullptr) return;
      sender.running_->receipts[number] = status;
      sender.running_->receipt_came.NotifyAll();
    });
  }

  const deployment::Cluster* cluster_ = nullptr;
  std::unique_ptr<host::Process> process_;
  Running* running_ = nullptr;
  uint64_t carried_ = 0;
};

}  // namespace

// Half of a hash, since on loopback the id is all that it takes to join.
std::string PeerName(const deployment::Cluster& cluster) {
  return fmt::format("{:08x}", static_cast<uint32_t>(Checksum(deployment::FormatId(cluster.id))));
}

absl::Status RunCrossing(const std::array<deployment::Cluster, 2>& clusters,
                         const std::array<std::string, 2>& metrics) {
  std::array<Shore, 2> shores;
  for (const size_t side : {0, 1}) RETURN_IF_ERROR(shores[side].Open(clusters[side], metrics[side]));
  absl::Status second;
  std::thread thread([&] { second = shores[1].Run(shores[0]); });
  absl::Status first = shores[0].Run(shores[1]);
  thread.join();
  first.Update(second);
  return first;
}

}  // namespace tabletop::tabletopd
