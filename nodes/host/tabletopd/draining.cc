#include "nodes/host/tabletopd/draining.h"

#include <fmt/core.h>

#include "engine/console/text.h"
#include "nodes/files/client/operator.h"

namespace tabletop::tabletopd {

absl::StatusOr<files::Domain> ParseDomain(const Cluster& cluster, std::string_view target) {
  using enum files::Domain::Level;
  const size_t colon = target.find(':');
  const std::string_view kind = colon == std::string_view::npos ? "machine" : target.substr(0, colon);
  const std::string_view name = target.substr(colon + 1);
  for (const auto& [word, level, name_of, number_of] :
       {std::tuple("machine", kMachine, &Machine::name, &Location::machine),
        {"rack", kRack, &Machine::rack, &Location::rack},
        {"pdu", kPdu, &Machine::pdu, &Location::pdu}}) {
    if (kind != word) continue;
    std::set<std::string_view> known;
    for (const Machine& machine : cluster.machines) {
      if (machine.*name_of == name) return files::Domain{level, machine.location().*number_of};
      known.insert(machine.*name_of);
    }
    return absl::NotFoundError(
        fmt::format("there is no {} {:?}{}", kind, name, Suggest(name, {known.begin(), known.end()})));
  }
  return absl::InvalidArgumentError(
      fmt::format("{:?} is no target; write a machine's name, rack:NAME or pdu:NAME", target));
}

Task<absl::Status> StartDrain(Connection& connection, files::Domain domain) {
  files::Operator service(connection.files);
  CO_ASSIGN_OR_RETURN(const files::FleetState fleet, co_await service.Survey());
  const int64_t takers = std::ranges::count_if(fleet.chunkservers, [&](const files::ChunkserverState& server) {
    return !domain.Contains(server.location) && !server.draining && !server.full &&
           server.contact != files::ChunkserverState::Contact::kDead;
  });
  if (takers >= int64_t{files::kCopies}) co_return co_await service.Drain(domain);
  co_return absl::FailedPreconditionError(
      fmt::format("that would leave {} to take the chunks, and each needs {}; first add a machine, or undo a drain",
                  Counted(takers, "chunkserver"), files::kCopies));
}

Task<absl::Status> AwaitDrain(Connection& connection, files::Domain domain, std::ostream& progress) {
  using enum files::ChunkserverState::Contact;
  uint64_t told = 0;
  for (Backoff backoff(connection.env, 100ms, 2s);; co_await backoff.Pause()) {
    CO_ASSIGN_OR_RETURN(const files::FleetState fleet, co_await files::Operator(connection.files).Survey());
    if (fleet.Drained(domain)) co_return absl::OkStatus();
    uint64_t left = 0;
    for (const files::ChunkserverState& server : fleet.chunkservers) {
      if (!domain.Contains(server.location)) continue;
      if (!server.draining) co_return absl::AbortedError("the drain has been undone");
      left += server.to_move;
      if (server.to_move > 0 && server.contact == kDead && fleet.surveyed && fleet.chunks_unreadable > 0) {
        co_return absl::DataLossError(
            fmt::format("no running machine has a copy of {}, and this one may; bring it back, or drop or restore "
                        "the tables that `tabletopd fsck` names",
                        Counted(fleet.chunks_unreadable, "chunk")));
      }
    }
    if (left > 0 && std::exchange(told, left) != left) progress << Counted(left, "chunk") << " to move\n";
  }
}

}  // namespace tabletop::tabletopd
