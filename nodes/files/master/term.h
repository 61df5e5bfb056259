#pragma once

#include <vector>

#include "engine/paxos/replica.h"
#include "nodes/files/master/allocator.h"
#include "nodes/files/master/repairer.h"
#include "nodes/files/master/snapshotter.h"
#include "nodes/files/master/views.h"

namespace tabletop::files {

// One term as the leading master: it answers clients, and looks after the chunks.
class Term {
 public:
  Term(rpc::Endpoint& endpoint, const Settings& settings, paxos::Replica& replica, Namespace& names);
  Term(const Term&) = delete;
  ~Term() { names_.SetListener(nullptr); }

  // Never returns.
  Task<> Run();

 private:
  Task<absl::StatusOr<Empty>> OnHello(Hello request);

  Task<absl::StatusOr<Outcome>> OnEdit(MakeEdit request);
  Task<absl::StatusOr<Outcome>> Seal(Amend amend);
  Task<> KeepAgeingTrash();

  Task<absl::StatusOr<OpenChunk>> OnAddChunk(AddChunk request);
  Task<absl::StatusOr<Empty>> OnClose(CloseFile request);
  Task<absl::StatusOr<std::vector<Server>>> PrepareChunk(FileInfo file, Priority priority, const Advice& advice);
  void CreditChain(const WriterPlace& place);

  Task<absl::StatusOr<OpenChunk>> OnFindPrimary(FindPrimary request);
  Task<absl::StatusOr<TakeLease::Reply>> OnTakeLease(TakeLease request);
  Task<absl::StatusOr<Empty>> OnReturnLease(ReturnLease request);
  Task<absl::StatusOr<Empty>> OnRevokeLease(RevokeLease request);
  absl::StatusOr<OpenChunk> ChunkToLease(const TakeLease& request) const;

  absl::StatusOr<ReadTick::Reply> OnReadTick(ReadTick request);
  Task<absl::StatusOr<ListFiles::Reply>> OnList(ListFiles request);
  absl::StatusOr<Layout> OnLocateFile(const LocateFile& request);
  Task<absl::StatusOr<LocateChunk::Reply>> OnLocateChunk(LocateChunk request);
  FindSources ByReports() const;

  void Greet(Address address, Location location);
  Task<absl::StatusOr<Outcome>> Propose(Command command);
  Task<absl::StatusOr<Empty>> Do(Command command);

  Env& env_;
  const Settings& settings_;
  paxos::Replica& replica_;
  Namespace& names_;
  Office office_;
  Allocator allocator_;
  Sealer sealer_;
  Snapshotter snapshotter_;
  Repairer repairer_;
  Signal edited_;
};

}  // namespace tabletop::files
