#include "nodes/files/master/term.h"

#include <fmt/format.h>

#include <utility>

#include "engine/rpc/service.h"
#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

using Member = Fleet::Member;

// A new cluster's first chunk waits until chunkservers have stopped joining, or it would land on the first few.
constexpr Duration kGatheringTime = 400ms;

}  // namespace

Term::Term(rpc::Endpoint& endpoint, const Settings& settings, paxos::Replica& replica, Namespace& names)
    : endpoint_(endpoint),
      env_(endpoint.env()),
      settings_(settings),
      replica_(replica),
      names_(names),
      agenda_(env_),
      holdings_(agenda_),
      fleet_(endpoint, replica.ballot(), settings, holdings_, agenda_),
      sealer_(endpoint, settings, names, fleet_, [this](Command command) { return Propose(std::move(command)); }),
      repairer_(endpoint, settings, names, agenda_, holdings_, fleet_, sealer_) {
  names_.SetListener([this](ChunkId chunk) { agenda_.Add(chunk); });
}

Task<> Term::Run() {
  const Time start = env_.Now();
  for (const Address address : names_.chunkservers()) fleet_.Greet(address);
  co_await fleet_.RefreshAll(start, start + settings_.chunk_timeout);

  rpc::Service service(endpoint_);
  service.Serve(this, &Term::OnHello);
  service.Serve(this, &Term::OnReadTick);
  service.Serve(this, &Term::OnCreate);
  service.Serve(this, &Term::OnAddChunk);
  service.Serve(this, &Term::OnClose);
  service.Serve(this, &Term::OnSeal);
  service.Serve(this, &Term::OnList);
  service.Serve(this, &Term::OnLocate);
  service.Serve<RemoveFiles>([this](RemoveFiles request) { return Do(std::move(request)); });
  service.Serve<BarWriter>([this](BarWriter request) { return Do(request); });
  co_await repairer_.Run();
}

// The list of chunkservers is logged, so that a new leader can poll them all at once.
Task<absl::StatusOr<Empty>> Term::OnHello(Hello request) {
  if (!names_.chunkservers().contains(request.address)) {
    CO_RETURN_IF_ERROR((co_await Do(request)).status());
    last_enrolment_ = env_.Now();
  }
  fleet_.Greet(request.address);
  co_return Empty{};
}

absl::StatusOr<ReadTick::Reply> Term::OnReadTick(ReadTick /*request*/) { return ReadTick::Reply{names_.tick()}; }

Task<absl::StatusOr<OpenChunk>> Term::OnCreate(CreateFile request) {
  if (request.path.empty() || request.path.size() > kMaxPathSize) {
    co_return absl::InvalidArgumentError(
        fmt::format("a path has 1 to {} bytes, and this one has {}", kMaxPathSize, request.path.size()));
  }
  CO_ASSIGN_OR_RETURN(std::vector<Server> chain,
                      co_await ChooseChain(std::exchange(request.advice, {}), request.priority));
  co_return co_await Propose(StartFile{std::move(request), std::move(chain)});
}

Task<absl::StatusOr<OpenChunk>> Term::OnAddChunk(AddChunk request) {
  CreditChain(request.place);
  CO_ASSIGN_OR_RETURN(std::vector<Server> chain, co_await ChooseChain(request.advice, request.priority));
  co_return co_await Propose(ExtendFile{std::move(request.place), std::move(chain)});
}

Task<absl::StatusOr<Empty>> Term::OnClose(CloseFile request) {
  CreditChain(request.place);
  return Do(std::move(request));
}

Task<absl::StatusOr<SealFile::Reply>> Term::OnSeal(SealFile request) {
  CO_ASSIGN_OR_RETURN(const OpenChunk last, co_await Propose(request));
  CO_RETURN_IF_ERROR(co_await sealer_.Seal(last.id));
  CO_ASSIGN_OR_RETURN(const FileRecord* file, names_.FindFile(request.path));
  if (file->created != last.file) co_return absl::NotFoundError(Quote(request.path) + " was removed meanwhile");
  TT_CHECK(file->final());
  co_return SealFile::Reply{names_.SizeOf(*file)};
}

// Recovery loses data if a listing is out of date, so it rests on a commit and not on the leader's lease.
Task<absl::StatusOr<ListFiles::Reply>> Term::OnList(ListFiles request) {
  CO_RETURN_IF_ERROR((co_await Do(Empty{})).status());
  co_return names_.List(request, Nudged<"files.list-short-page">() ? 3 : ListFiles::kMaxFiles);
}

Task<absl::StatusOr<Layout>> Term::OnLocate(LocateFile request) {
  const bool exhaustive =
      request.fears_loss && co_await fleet_.RefreshAll(Lately(), env_.Now() + settings_.chunk_timeout);
  CO_RETURN_IF_ERROR(replica_.CheckLeading());
  CO_ASSIGN_OR_RETURN(const FileRecord* file, names_.FindFile(request.path));
  if (!file->final()) co_return absl::FailedPreconditionError(Quote(request.path) + " is open; close or seal it first");

  Layout layout{.file = file->created, .exhaustive = exhaustive};
  for (const ChunkId chunk : file->chunks) {
    Extent extent{layout.size, chunk, names_.FindChunk(chunk)->sealed.value_or(Contents{})};
    for (const Holdings::Holding& holding : holdings_.Of(chunk)) {
      const Member& member = fleet_.at(holding.address);
      const bool doubtful = !member.answers() || !holding.IsCurrent(extent.contents);
      extent.sources.push_back({holding.address, member.server.location, doubtful});
    }
    layout.size += extent.contents.length;
    layout.extents.push_back(std::move(extent));
  }
  co_return layout;
}

Task<absl::StatusOr<std::vector<Server>>> Term::ChooseChain(const Advice& advice, Priority priority) {
  if (!names_.tick() && env_.Now() < last_enrolment_ + kGatheringTime) {
    co_return absl::ResourceExhaustedError("chunkservers are still joining");
  }
  if (const Member* silent = fleet_.Find(advice.silent)) co_await CallRoll(silent->server.location.pdu);
  const std::vector<Server> candidates = WithoutSuspects(Candidates(priority), advice.avoid);
  if (candidates.size() >= kCopies) co_return Placement(settings_.placement).Choose(candidates, &env_.random());

  Probe<"files.too-few-chunkservers">(env_);
  co_await fleet_.RefreshAll(Lately(), env_.Now());  // For the caller's next try.
  co_return absl::ResourceExhaustedError(
      fmt::format("only {} chunkservers answer and have room, and a chunk needs {}", candidates.size(), kCopies));
}

// A poll sent since then is fresh enough for a client, which bounds how many polls clients can cause.
Time Term::Lately() const { return env_.Now() - 2 * settings_.chunk_timeout; }

// When one machine falls silent its rack or PDU may have too. Asking them all now spares the writer from finding that
// out one time-out after another.
Task<> Term::CallRoll(uint32_t pdu) {
  std::vector<Server> neighbours =
      fleet_.Select([&](const Member& member) { return member.answers() && member.server.location.pdu == pdu; });
  co_await fleet_.Refresh(std::move(neighbours), Lately(), env_.Now() + settings_.chunk_timeout * 5 / 4);
}

// A chunkserver that is draining, or has room only at high priority, is better than none.
std::vector<Server> Term::Candidates(Priority priority) const {
  std::vector<Server> usable = fleet_.Select([](const Member& member) { return member.answers() && member.usable(); });
  if (usable.size() >= kCopies) return usable;
  return fleet_.Select([&](const Member& member) {
    return member.answers() && HasRoom(settings_, member.free, settings_.chunk_size, priority);
  });
}

// The writer's word that its chain holds `place.length` bytes counts at once, so the file can be read before the next
// reports. A replica that has restarted or found fault since speaks for itself.
void Term::CreditChain(const WriterPlace& place) {
  const ChunkRecord* chunk = names_.FindChunk(place.chunk);
  if (chunk == nullptr || place.length == 0) return;
  for (const Server& link : chunk->chain) {
    const ReplicaReport* known = holdings_.Find(link.address, place.chunk);
    const bool lags = known == nullptr || (known->contents && !known->corrupt() && known->length() < place.length);
    if (lags && fleet_.at(link.address).server.run == link.run) {
      holdings_.Set(link.address, {place.chunk, Contents{kFirstVersion, place.length}, place.length});
    }
  }
}

Task<absl::StatusOr<OpenChunk>> Term::Propose(Command command) {
  CO_ASSIGN_OR_RETURN(const std::string result, co_await replica_.Propose(Encode(command)));
  CO_ASSIGN_OR_RETURN(Outcome outcome, Decode<Outcome>(result));
  CO_RETURN_IF_ERROR(absl::Status(outcome.code, outcome.message));
  co_return std::move(outcome.chunk);
}

Task<absl::StatusOr<Empty>> Term::Do(Command command) {
  CO_RETURN_IF_ERROR((co_await Propose(std::move(command))).status());
  co_return Empty{};
}

}  // namespace tabletop::files
