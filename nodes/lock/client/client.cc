#include "nodes/lock/client/client.h"

#include "nodes/lock/client/path.h"

namespace tabletop::lock {

Client::Client(rpc::Endpoint& endpoint, std::vector<std::string> replica_names, Settings settings,
               std::string principal)
    : env_(endpoint.env()),
      settings_(std::move(settings)),
      principal_(std::move(principal)),
      leader_(endpoint, std::move(replica_names)) {}

Task<absl::StatusOr<Node>> Client::Read(std::string path) {
  CO_ASSIGN_OR_RETURN(path, Shorten(path));
  CO_ASSIGN_OR_RETURN(ReadNode::Reply reply, co_await Call(ReadNode{path, principal_}));
  co_return NodeIn(std::move(reply.view), path);
}

Task<absl::StatusOr<std::vector<Child>>> Client::ReadDirectory(std::string path) {
  CO_ASSIGN_OR_RETURN(path, Shorten(path));
  CO_ASSIGN_OR_RETURN(ReadNode::Reply reply, co_await Call(ReadNode{path, principal_, /*children=*/true}));
  co_return ChildrenIn(std::move(reply.view), path);
}

Task<absl::StatusOr<bool>> Client::Check(Sequencer sequencer) {
  CO_ASSIGN_OR_RETURN(const CheckSequencer::Reply reply, co_await Call(CheckSequencer{std::move(sequencer)}));
  co_return reply.stands;
}

Task<absl::StatusOr<uint64_t>> Client::Write(std::string path, std::string contents, uint64_t if_generation) {
  CO_ASSIGN_OR_RETURN(path, Shorten(path));
  CO_ASSIGN_OR_RETURN(const Result result, co_await Make(WriteFile{path, std::move(contents), if_generation}));
  co_return result.number;
}

Task<absl::Status> Client::Remove(std::string path, uint64_t if_generation) {
  CO_ASSIGN_OR_RETURN(path, Shorten(path));
  co_return (co_await Make(RemoveFile{path, if_generation})).status();
}

Task<absl::StatusOr<Listing>> Client::List(std::string path) { return Watch(std::move(path), 0); }

Task<absl::StatusOr<Listing>> Client::Watch(std::string path, uint64_t seen_version) {
  CO_ASSIGN_OR_RETURN(path, Shorten(path));
  // A new leader expires no session for a whole lease, so this finds it in time to hear of the first.
  const Duration hold = seen_version == 0 ? 0s : settings_.session_lease / 2;
  for (;;) {
    CO_ASSIGN_OR_RETURN(Listing listing, co_await Call(WatchPath{path, principal_, seen_version, hold}, hold));
    if (listing.version != seen_version) co_return listing;
  }
}

absl::StatusOr<std::string> Client::Shorten(std::string_view path) const {
  RETURN_IF_ERROR(CheckPrincipal(principal_));
  return ShortPath(path, settings_.lock_cell_name);
}

Task<absl::StatusOr<Result>> Client::Make(Operation operation) {
  CO_ASSIGN_OR_RETURN(const TakeTicket::Reply ticket, co_await Call(TakeTicket{}));
  co_return co_await Call(Perform{std::move(operation), ticket.sequence, {}, {env_.random().Next()}, principal_});
}

absl::StatusOr<Node> NodeIn(View view, std::string_view path) {
  if (!view.node) return NoSuchNode(path);
  return *std::move(view.node);
}

absl::StatusOr<std::vector<Child>> ChildrenIn(View view, std::string_view path) {
  if (!view.node) return NoSuchNode(path);
  if (view.node->kind != NodeKind::kDirectory) return NotADirectory(path);
  return std::move(view.children);
}

}  // namespace tabletop::lock
