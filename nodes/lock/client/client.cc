#include "nodes/lock/client/client.h"

#include <fmt/core.h>

#include "nodes/lock/client/messages.h"

namespace tabletop::lock {

Client::Client(rpc::Endpoint& endpoint, std::vector<std::string> replica_names, Settings settings)
    : env_(endpoint.env()), settings_(settings), leader_(endpoint, std::move(replica_names)) {}

Task<absl::StatusOr<Node>> Client::Read(std::string path) {
  CO_ASSIGN_OR_RETURN(ReadFile::Reply reply, co_await Call(ReadFile{path}));
  if (!reply.node) co_return absl::NotFoundError(fmt::format("the lock cell has no file {}", Quote(path)));
  co_return *std::move(reply.node);
}

Task<absl::StatusOr<uint64_t>> Client::Write(std::string path, std::string contents, uint64_t if_generation) {
  WriteFile request{.path = std::move(path), .contents = std::move(contents), .if_generation = if_generation};
  request.token = {env_.random().Next()};
  if (if_generation == 0) {
    CO_ASSIGN_OR_RETURN(const ReadFile::Reply before, co_await Call(ReadFile{request.path}));
    request.absent_since = before.revision;
  }
  CO_ASSIGN_OR_RETURN(const WriteFile::Reply reply, co_await Call(std::move(request)));
  co_return reply.generation;
}

Task<absl::Status> Client::Remove(std::string path, uint64_t if_generation) {
  co_return (co_await Call(RemoveFile{std::move(path), if_generation})).status();
}

Task<absl::StatusOr<Listing>> Client::List(std::string path) { return Call(WatchPath{.path = std::move(path)}); }

Task<absl::StatusOr<Listing>> Client::Watch(std::string path, uint64_t seen_version) {
  // A new leader expires no session for a whole lease, so this finds it in time to hear of the first.
  const Duration hold = settings_.session_lease / 2;
  for (;;) {
    CO_ASSIGN_OR_RETURN(Listing listing, co_await Call(WatchPath{path, seen_version, hold}, hold));
    if (listing.version != seen_version) co_return listing;
  }
}

}  // namespace tabletop::lock
