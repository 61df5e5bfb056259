#pragma once

#include <vector>

#include "engine/paxos/replica.h"
#include "nodes/files/master/repairer.h"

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
  absl::StatusOr<ReadTick::Reply> OnReadTick(ReadTick request);
  Task<absl::StatusOr<OpenChunk>> OnCreate(CreateFile request);
  Task<absl::StatusOr<OpenChunk>> OnAddChunk(AddChunk request);
  Task<absl::StatusOr<Empty>> OnClose(CloseFile request);
  Task<absl::StatusOr<SealFile::Reply>> OnSeal(SealFile request);
  Task<absl::StatusOr<ListFiles::Reply>> OnList(ListFiles request);
  Task<absl::StatusOr<Layout>> OnLocate(LocateFile request);

  Task<absl::StatusOr<std::vector<Server>>> ChooseChain(const Advice& advice, Priority priority);
  Time Lately() const;
  Task<> CallRoll(uint32_t pdu);
  std::vector<Server> Candidates(Priority priority) const;
  void CreditChain(const WriterPlace& place);
  Task<absl::StatusOr<OpenChunk>> Propose(Command command);
  Task<absl::StatusOr<Empty>> Do(Command command);

  rpc::Endpoint& endpoint_;
  Env& env_;
  const Settings& settings_;
  paxos::Replica& replica_;
  Namespace& names_;
  Time last_enrolment_ = Time::min();
  Agenda agenda_;
  Holdings holdings_;
  Fleet fleet_;
  Sealer sealer_;
  Repairer repairer_;
};

}  // namespace tabletop::files
