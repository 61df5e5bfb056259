#include "nodes/host/deployment/data_directory.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "nodes/host/deployment/cluster_file.h"
#include "nodes/host/deployment/tool.h"
#include "nodes/host/security/private_files.h"

namespace tabletop::deployment {

absl::StatusOr<rpc::ClusterId> ReadStamp(const std::string& directory) {
  const std::string path = fmt::format("{}/{}", directory, kStampFile);
  ASSIGN_OR_RETURN(const std::string text, security::ReadWholeFile(path));
  ASSIGN_OR_RETURN(const document::Node root, document::Parse(text, path));
  RETURN_IF_ERROR(CheckFormat(root));
  if (root.Find("format") == nullptr || root.Find("id") == nullptr) {
    return root.Error("this is not the stamp of a Tabletop data directory; choose another directory");
  }
  return ParseId(*root.Find("id"));
}

absl::Status CheckDataDirectory(const Cluster& cluster) {
  const std::string directory = cluster.Beside(cluster.data);
  const absl::StatusOr<rpc::ClusterId> owner = ReadStamp(directory);
  if (absl::IsNotFound(owner.status())) return absl::OkStatus();
  RETURN_IF_ERROR(owner.status());
  if (*owner == cluster.id) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("{} belongs to cluster {}, and {} describes cluster {}; correct the id, or use another directory",
                  directory, FormatId(*owner), cluster.file, FormatId(cluster.id)));
}

absl::Status PrepareDirectories(const Cluster& cluster, const Member& member) {
  RETURN_IF_ERROR(CheckDataDirectory(cluster));
  const std::string directory = cluster.Beside(cluster.data);
  RETURN_IF_ERROR(security::MakePrivateDirectory(directory));
  if (!ReadStamp(directory).ok()) {
    RETURN_IF_ERROR(security::WritePrivateFile(fmt::format("{}/{}", directory, kStampFile),
                                               fmt::format("format = {}\nid = {:?}\n", kFormat, FormatId(cluster.id))));
  }
  if (!cluster.logs.empty()) RETURN_IF_ERROR(security::MakePrivateDirectory(cluster.Beside(cluster.logs)));
  return security::MakePrivateDirectory(member.job == Job::kSupervisor ? cluster.DirectoryOf(member.machine)
                                                                       : cluster.DirectoryOf(member));
}

absl::StatusOr<bool> HasFiles(const Cluster& cluster, const Member& member) {
  const std::string directory = cluster.DirectoryOf(member);
  std::error_code error;
  const bool empty = std::filesystem::is_empty(directory, error);
  if (!error || error == std::errc::no_such_file_or_directory) return !error && !empty;
  return absl::UnavailableError(fmt::format("cannot read {}: {}", directory, error.message()));
}

absl::Status FormatSeat(const Cluster& cluster, const Member& member) {
  RETURN_IF_ERROR(PrepareDirectories(cluster, member));
  return RunOnDirectory(cluster.DirectoryOf(member), host::DiskAccess::kWrite,
                        [&](Env& env) { return roles::Format(env, cluster.ForRoles(), cluster.ForRole(member)); });
}

absl::Status FormatSeats(const Cluster& cluster) {
  for (const Member& member : cluster.Members()) {
    if (IsSeated(member.job)) RETURN_IF_ERROR(FormatSeat(cluster, member));
  }
  return absl::OkStatus();
}

absl::Status AwaitOrphans(const Cluster& cluster, const std::vector<Member>& members) {
  for (const Member& member : members) {
    absl::Status status = DirectoryLock::Take(cluster.DirectoryOf(member), 10s).status();
    if (absl::IsAlreadyExists(status)) return status;
  }
  return absl::OkStatus();
}

absl::StatusOr<DirectoryLock> DirectoryLock::Take(const std::string& directory, Duration patience) {
  constexpr Duration kPause = 10ms;
  const auto failure = [&] {
    return absl::InvalidArgumentError(fmt::format("{}: cannot use it: {}", directory, std::strerror(errno)));
  };
  DirectoryLock lock(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock.directory_.number() < 0) return failure();
  for (Duration waited{}; flock(lock.directory_.number(), LOCK_EX | LOCK_NB) != 0; waited += kPause) {
    if (errno != EWOULDBLOCK) return failure();
    if (waited >= patience) {
      return absl::AlreadyExistsError(
          fmt::format("{} is in use by another tabletopd; stop that one, or choose another directory", directory));
    }
    std::this_thread::sleep_for(kPause);
  }
  return lock;
}

absl::Status DirectoryLock::Sync() const {
  return security::Checked(fsync(directory_.number()), "sync", "the directory");
}

}  // namespace tabletop::deployment
