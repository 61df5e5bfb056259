#include "nodes/files/master/term.h"

#include <utility>

#include "engine/rpc/service.h"
#include "engine/runtime/seam.h"
#include "nodes/files/master/balancer.h"
#include "nodes/files/master/overseer.h"

namespace tabletop::files {

Term::Term(rpc::Endpoint& endpoint, const Settings& settings, paxos::Replica& replica, Namespace& names)
    : env_(endpoint.env()),
      settings_(settings),
      replica_(replica),
      names_(names),
      office_(endpoint, settings, names, replica.ballot(),
              [this](Command command) { return Propose(std::move(command)); }),
      allocator_(office_),
      sealer_(office_),
      snapshotter_(office_, sealer_),
      repairer_(office_, sealer_),
      edited_(env_) {
  names_.SetListener([this](ChunkId chunk) { office_.agenda.Add(chunk); });
}

Task<> Term::Run() {
  const Time start = env_.Now();
  office_.agenda.AddEverything();
  for (const auto& [address, location] : names_.roster().chunkservers) Greet(address, location);
  co_await office_.fleet.RefreshAll(start, start + settings_.chunk_timeout);

  rpc::Service service(office_.endpoint);
  service.Serve(this, &Term::OnHello);
  service.Serve(this, &Term::OnEdit);
  service.Serve(this, &Term::OnAddChunk);
  service.Serve(this, &Term::OnClose);
  service.Serve<BarWriter>([this](BarWriter request) { return Do(request); });
  service.Serve(this, &Term::OnFindPrimary);
  service.Serve(this, &Term::OnTakeLease);
  service.Serve(this, &Term::OnReturnLease);
  service.Serve(this, &Term::OnRevokeLease);
  service.Serve(this, &Term::OnReadTick);
  service.Serve(this, &Term::OnList);
  service.Serve(this, &Term::OnLocateFile);
  service.Serve(this, &Term::OnLocateChunk);
  service.Serve<SurveyFleet>([this](SurveyFleet) { return Survey(office_, repairer_); });
  service.Serve<InspectFile>([this](const InspectFile& request) { return Inspect(office_, request.path); });

  Scope chores(env_);
  chores.Spawn(KeepAgeingTrash());
  chores.Spawn(Balance(office_, repairer_));
  chores.Spawn(ExpireChunkservers(office_, repairer_));
  co_await repairer_.Run();
}

Task<absl::StatusOr<Empty>> Term::OnHello(Hello request) {
  const auto& chunkservers = names_.roster().chunkservers;
  if (const auto known = chunkservers.find(request.address);
      known == chunkservers.end() || known->second != request.location) {
    CO_RETURN_IF_ERROR((co_await Do(request)).status());
    allocator_.NoteEnrolment();
  }
  if (chunkservers.contains(request.address)) Greet(request.address, request.location);
  co_return Empty{};
}

void Term::Greet(Address address, Location location) {
  office_.fleet.Greet(address, location);
  office_.fleet.OrderDrain(address, names_.roster().Drains(location));
}

Task<absl::StatusOr<Outcome>> Term::OnEdit(MakeEdit request) {
  const Edit& edit = request.edit;
  CO_RETURN_IF_ERROR(CheckEdit(edit));
  Amend amend{.ticket = request.ticket, .edit = edit, .trash_period = settings_.trash_period};
  if (std::holds_alternative<SealFile>(edit)) co_return co_await Seal(std::move(amend));
  if (const auto* copy = std::get_if<CopyTree>(&edit))
    co_return co_await snapshotter_.Take(Tree(copy->from), std::move(amend));
  if (const auto* order = std::get_if<OrderDomain>(&edit))
    co_return co_await CarryOrder(office_, *order, std::move(amend));
  if (const auto* create = std::get_if<CreateFile>(&edit); create != nullptr && create->kind == FileKind::kBytes) {
    const FileInfo file{.path = create->path, .replicas = create->replicas};
    CO_ASSIGN_OR_RETURN(amend.chain, co_await PrepareChunk(file, create->priority, request.advice));
  }
  absl::StatusOr<Outcome> outcome = co_await Propose(std::move(amend));
  edited_.NotifyAll();
  co_return outcome;
}

Task<absl::StatusOr<Outcome>> Term::Seal(Amend amend) {
  CO_ASSIGN_OR_RETURN(Outcome outcome, co_await Propose(std::move(amend)));
  if (outcome.overtaken) co_return outcome;
  CO_RETURN_IF_ERROR(co_await sealer_.Seal(outcome.chunk.id));
  const FileRecord* file = names_.FindFile(outcome.chunk.file);
  if (file == nullptr) co_return absl::NotFoundError("the file was removed while it was being sealed");
  TT_CHECK(file->final());
  outcome.size = file->size;
  co_return outcome;
}

// A wall clock that jumped would empty the trash early, and a new leader's monotonic clock knows nothing of the last's.
// So the time that has passed is logged, a little at a time.
Task<> Term::KeepAgeingTrash() {
  const Duration step = std::min<Duration>(settings_.trash_period / 8, 1min);
  while (true) {
    while (names_.trash().empty()) co_await edited_.Next();
    co_await env_.Sleep(Scale(step, 1.02));  // In case this clock is fast.
    (co_await Do(AgeTrash{step})).IgnoreError();
  }
}

Task<absl::StatusOr<OpenChunk>> Term::OnAddChunk(AddChunk request) {
  CO_RETURN_IF_ERROR(replica_.CheckLeading());
  CreditChain(request.place);
  std::vector<Server> chain;  // A repeat or a refusal needs none.
  if (const auto file = names_.FindWritable(request.place.file); !file.ok()) {
    co_return file.status();
  } else if ((*file)->last == request.place.chunk) {
    CO_ASSIGN_OR_RETURN(chain, co_await PrepareChunk((*file)->info(), (*file)->priority, request.advice));
  }
  CO_ASSIGN_OR_RETURN(Outcome outcome, co_await Propose(ExtendFile{request.place, std::move(chain)}));
  co_return std::move(outcome.chunk);
}

Task<absl::StatusOr<Empty>> Term::OnClose(CloseFile request) {
  CreditChain(request.place);
  return Do(request);
}

// Propose the chunk before the next wait.
Task<absl::StatusOr<std::vector<Server>>> Term::PrepareChunk(FileInfo file, Priority priority, const Advice& advice) {
  CO_ASSIGN_OR_RETURN(std::vector<Server> chain, co_await allocator_.ChooseChain(advice, priority, file.replicas));
  co_await snapshotter_.Admit(std::move(file.path));
  co_return chain;
}

// The writer's word that its chain holds `place.length` bytes counts at once, so the file can be read before the next
// reports. A replica that has restarted or found fault since speaks for itself.
void Term::CreditChain(const WriterPlace& place) {
  const ChunkRecord* chunk = names_.FindChunk(place.chunk);
  if (chunk == nullptr || place.length == 0) return;
  for (const Server& link : chunk->chain) {
    const Fleet::Member* member = office_.fleet.Find(link.address);
    const ReplicaReport* known = office_.holdings.Find(link.address, place.chunk);
    const bool lags = known == nullptr || (known->contents && !known->corrupt() && known->length() < place.length);
    if (lags && member != nullptr && member->server.run == link.run) {
      office_.holdings.Set(link.address, {place.chunk, Contents{kFirstVersion, place.length}, place.length});
    }
  }
}

Task<absl::StatusOr<OpenChunk>> Term::OnFindPrimary(FindPrimary request) {
  CO_RETURN_IF_ERROR(replica_.CheckLeading());
  CO_ASSIGN_OR_RETURN(const FileRecord* file, names_.FindWritable(request.file));
  if (file->kind != FileKind::kRecords) co_return absl::FailedPreconditionError("it is not a file of records");
  if (names_.IsOpen(file->last)) co_return names_.LastChunk(*file);
  CO_ASSIGN_OR_RETURN(std::vector<Server> chain, co_await PrepareChunk(file->info(), file->priority, request.advice));
  CO_ASSIGN_OR_RETURN(Outcome outcome, co_await Propose(ExtendRecords{request.file, std::move(chain)}));
  co_return std::move(outcome.chunk);
}

// A primary takes a fresh grant to mean that it has not written the chunk before. So a grant rests on a commit, and not
// on the leader's own lease.
Task<absl::StatusOr<TakeLease::Reply>> Term::OnTakeLease(TakeLease request) {
  CO_RETURN_IF_ERROR((co_await Do(Empty{})).status());
  CO_ASSIGN_OR_RETURN(OpenChunk chunk, ChunkToLease(request));
  co_return TakeLease::Reply{std::move(chunk), settings_.primary_lease};
}

absl::StatusOr<OpenChunk> Term::ChunkToLease(const TakeLease& request) const {
  if (!names_.IsOpen(request.chunk)) return absl::PermissionDeniedError("the chunk is not open");
  ASSIGN_OR_RETURN(const FileRecord* file, names_.FindWritable(names_.FindChunk(request.chunk)->file));
  OpenChunk chunk = names_.LastChunk(*file);
  if (file->kind == FileKind::kRecords && chunk.chain.front().run == request.run) return chunk;
  return absl::PermissionDeniedError("that run is not the chunk's primary");
}

Task<absl::StatusOr<Empty>> Term::OnReturnLease(ReturnLease request) {
  CreditChain(request.place);
  return Do(EndChunk{request.place.chunk, {kFirstVersion, request.place.length}});
}

Task<absl::StatusOr<Empty>> Term::OnRevokeLease(RevokeLease request) {
  if (names_.IsOpen(request.chunk)) Probe<"files.lease-revoked">(env_);
  CO_RETURN_IF_ERROR(co_await sealer_.Seal(request.chunk));
  co_return Empty{};
}

absl::StatusOr<ReadTick::Reply> Term::OnReadTick(ReadTick /*request*/) {
  RETURN_IF_ERROR(replica_.CheckLeading());
  return ReadTick::Reply{names_.tick(), names_.changes()};
}

// Recovery loses data if a listing is out of date, so it rests on a commit and not on the leader's lease.
Task<absl::StatusOr<ListFiles::Reply>> Term::OnList(ListFiles request) {
  CO_RETURN_IF_ERROR((co_await Do(Empty{})).status());
  co_return ListPage(names_, request);
}

absl::StatusOr<Layout> Term::OnLocateFile(const LocateFile& request) {
  RETURN_IF_ERROR(replica_.CheckLeading());
  return LayOut(names_, request, ByReports());
}

Task<absl::StatusOr<LocateChunk::Reply>> Term::OnLocateChunk(LocateChunk request) {
  Fleet& fleet = office_.fleet;
  const bool exhaustive =
      request.fears_loss && co_await fleet.RefreshAll(fleet.Lately(), env_.Now() + settings_.chunk_timeout);
  CO_RETURN_IF_ERROR(replica_.CheckLeading());
  CO_ASSIGN_OR_RETURN(std::vector<Source> sources, SourcesOf(names_, request.chunk, ByReports()));
  co_return LocateChunk::Reply{std::move(sources), exhaustive};
}

FindSources Term::ByReports() const {
  return [this](ChunkId chunk, const ChunkRecord& record) {
    std::vector<Source> sources;
    for (const Holdings::Holding& holding : office_.holdings.Of(chunk)) {
      const Fleet::Member& member = office_.fleet.at(holding.address);
      const bool doubtful =
          !member.answers() || member.draining() || !holding.IsCurrent(record.sealed.value_or(Contents{}));
      sources.push_back({holding.address, member.server.location, doubtful});
    }
    return sources;
  };
}

Task<absl::StatusOr<Outcome>> Term::Propose(Command command) {
  CO_ASSIGN_OR_RETURN(const std::string result, co_await replica_.Propose(Enclose(command)));
  CO_ASSIGN_OR_RETURN(const Packed packed, Decode<Packed>(result));
  co_return packed.As<Outcome>();
}

Task<absl::StatusOr<Empty>> Term::Do(Command command) {
  CO_RETURN_IF_ERROR((co_await Propose(std::move(command))).status());
  co_return Empty{};
}

}  // namespace tabletop::files
