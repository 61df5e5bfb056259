#include "nodes/host/deployment/tool.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>
#include <unistd.h>

#include <climits>
#include <filesystem>

#include "nodes/host/events.h"

namespace tabletop::deployment {
namespace {

bool HasCertificate(const Cluster& cluster, std::string_view holder) {
  std::error_code ignored;
  return std::filesystem::exists(cluster.TlsFilesOf(holder).certificate, ignored);
}

absl::StatusOr<security::TlsFiles> TlsFilesOfTool(const Cluster& cluster) {
  if (HasCertificate(cluster, kOperator)) return cluster.TlsFilesOf(kOperator);
  if (const auto machine = ThisMachine(cluster); machine.ok()) return cluster.TlsFilesOf((*machine)->name);
  return absl::FailedPreconditionError(
      fmt::format("there is no certificate in {}/{}; run this where `tabletopd init` was run, or on a machine of the "
                  "cluster",
                  cluster.certificates_directory(), kOperator));
}

absl::Status RunTool(host::Options options, const std::function<Task<absl::Status>(Env&)>& work) {
  options.name = "tabletopd";
  options.listen = "";
  options.log_level = host::LogLevel::kError;
  ASSIGN_OR_RETURN(const std::unique_ptr<host::Process> process, host::Process::Create(options));
  absl::Status outcome = absl::CancelledError("interrupted");
  RETURN_IF_ERROR(process->Run([&](Env& env) -> Task<> {
    bool stopped = false;
    co_await Race(env, Into(outcome, work(env)), Into(stopped, env.stop_requested().Raised()));
  }));
  return outcome;
}

}  // namespace

Connection::Connection(Env& its_env, const Cluster& its_cluster)
    : env(its_env),
      cluster(its_cluster),
      config(cluster.ForRoles()),
      endpoint(env, cluster.id),
      client(endpoint, config.ForClient()),
      files(endpoint, config.file_masters, {}, config.settings.files) {}

absl::StatusOr<host::Options> ClientOptions(const Cluster& cluster) {
  host::Options options{.listen = "", .port_shift = static_cast<int>(cluster.port_shift), .cluster = cluster.id};
  if (cluster.tls) {
    ASSIGN_OR_RETURN(options.tls, TlsFilesOfTool(cluster));
  }
  return options;
}

absl::Status RunAsClient(const Cluster& cluster, const std::function<Task<absl::Status>(Connection&)>& work,
                         const std::string& directory, host::DiskAccess access) {
  ASSIGN_OR_RETURN(host::Options options, ClientOptions(cluster));
  options.directory = directory;
  options.disk_access = access;
  Connection* current = nullptr;
  options.on_event = [&](const Event& event) {
    const auto* refused = event.As<host::PeerRefused>();
    if (refused != nullptr && current != nullptr) current->refusal = refused->peer + ": " + refused->reason;
  };
  return RunTool(options, [&](Env& env) -> Task<absl::Status> {
    Connection connection(env, cluster);
    current = &connection;
    const absl::Cleanup forget = [&] { current = nullptr; };
    const absl::Status status = co_await work(connection);
    if (status.ok() || connection.refusal.empty()) co_return status;
    co_return absl::Status(status.code(),
                           fmt::format("{}\nA connection was refused: {}", MessageOf(status), connection.refusal));
  });
}

absl::Status RunOnDirectory(const std::string& directory, host::DiskAccess access,
                            const std::function<Task<absl::Status>(Env&)>& work) {
  return RunTool({.directory = directory, .disk_access = access}, work);
}

absl::StatusOr<const Machine*> ThisMachine(const Cluster& cluster) {
  const auto certified = [&](const Machine& machine) { return HasCertificate(cluster, machine.name); };
  if (std::ranges::count_if(cluster.machines, certified) == 1)
    return &*std::ranges::find_if(cluster.machines, certified);

  char buffer[HOST_NAME_MAX + 1] = {};
  gethostname(buffer, HOST_NAME_MAX);
  const std::string_view host = buffer;
  for (const Machine& machine : cluster.machines) {
    if (machine.name == host.substr(0, host.find('.')) || machine.name == host || machine.address == host) {
      return &machine;
    }
  }
  return absl::InvalidArgumentError(fmt::format(
      "no machine in {} is named after this host, {:?}; say which this is with --machine NAME", cluster.file, host));
}

}  // namespace tabletop::deployment
