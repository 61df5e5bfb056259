#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "nodes/client/client.h"
#include "nodes/files/client/client.h"
#include "nodes/roles/config.h"

namespace tabletop::workloads {

// The client libraries of one run of one workload's client, and what it has open through them. Each is made when it is
// first used, as the cluster may not run its service.
class Connection {
 public:
  Connection(rpc::Endpoint& endpoint, const roles::ClusterConfig& config, Location location, std::string principal)
      : endpoint_(endpoint), config_(config), location_(location), principal_(std::move(principal)) {}

  Env& env() const { return endpoint_.env(); }
  const roles::Settings& settings() const { return config_.settings; }
  const std::string& principal() const { return principal_; }

  client::Client& tables();
  lock::Client& cell();
  files::Client& files();
  // Another way to the cell, under another name.
  std::unique_ptr<lock::Client> CellAs(std::string principal) const;

  // What the workload keeps from one step to the next, such as sessions and open files. It has one type, and is made
  // from `arguments` on the first call. It may be destroyed after the Load, so it must refer to no Actor or Table.
  template <typename T, typename... Arguments>
  T& kept(Arguments&&... arguments) {
    if (kept_ == nullptr) kept_ = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    return *static_cast<T*>(kept_.get());
  }

 private:
  rpc::Endpoint& endpoint_;
  const roles::ClusterConfig& config_;
  Location location_;
  std::string principal_;
  std::optional<client::Client> tables_;
  std::unique_ptr<lock::Client> cell_;
  std::optional<files::Client> files_;
  std::shared_ptr<void> kept_;
};

}  // namespace tabletop::workloads
