#include "tests/scenarios/checks/bench.h"

#include "nodes/client/client.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/events.h"
#include "nodes/lock/client/events.h"
#include "tests/support/simulation.h"

namespace tabletop::checks {

Bench::Bench() {
  for (sim::MachineIndex machine = 0; machine < simulator_.topology().machines(); ++machine) {
    for (const std::string_view role : roles::kRoleNames) simulator_.AddProcess(machine, std::string(role), nullptr);
  }
  scene_.serving = true;
  simulator_.AddObserver(*this);
}

Bench::~Bench() { simulator_.RemoveObserver(*this); }

void Bench::Watch(std::string_view name) { check_ = std::ranges::find(Kinds(), name, &Kind::name)->make(scene_); }

sim::Process& Bench::Node(sim::MachineIndex machine, roles::Role role) {
  return *simulator_.machine(machine).FindProcess(roles::NameOf(role));
}

void Bench::Perform(history::Operation operation, Duration time) {
  operation.start = simulator_.Now().time_since_epoch();
  operation.end = operation.start + time;
  scene_.unread.Begin(operation);
  check_->Begin(operation);
  simulator_.RunFor(time);
  scene_.unread.Finish(operation);
  gauges_.Finish(operation);
  check_->Finish(operation);
  simulator_.RunFor(1us);
}

void Bench::Strike(uint64_t strike, std::string kind, std::vector<uint32_t> machines) {
  simulator_.director().env().Emit(faults::FaultStruck{strike, std::move(kind), "", std::move(machines)});
}

void Bench::GrantLease(sim::MachineIndex machine, uint64_t session, Duration lease) {
  if (session > last_session_) Emit(0, lock::SessionOpened{last_session_ = session, {session}});
  Emit(machine, lock::LeaseHeld{{session}, Node(machine).env().Now() + lease, lease});
}

void Bench::AddFile(const std::string& path, uint64_t chunk, ByteCount length) {
  Emit(0, files::FileCreated{++file_changes_, path});
  Emit(0, files::ChunkOpened{
              ++file_changes_, {chunk}, path, {{Node(0).address()}, {Node(2).address()}, {Node(4).address()}}});
  if (length > 0) Emit(0, files::ChunkSealed{++file_changes_, {chunk}, {files::kFirstVersion, length}});
}

sim::StoredFile& Bench::StoreReplica(sim::MachineIndex machine, uint64_t chunk, std::string_view bytes) {
  sim::Directory& directory = Node(machine).directory();
  sim::StoredFile& file = *directory.Create(files::ReplicaName({chunk}));
  directory.SyncChanges(directory.changes());
  files::RecordIndex index{files::kFirstVersion};
  file.Write(0, files::EncodeRecords({chunk}, bytes, 0, index));
  file.FinishSync(file.BeginSync());
  return file;
}

void Bench::AddTable(uint64_t id, std::string name, client::TableState state) {
  directory_.tables.push_back({.value = client::TableInfo{.id = {id}, .state = state}, .name = std::move(name)});
}

std::string Bench::Verdict(std::vector<client::Descriptor> tablets, absl::Status status) {
  rpc::Endpoint endpoint(simulator_.director().env(), config_.id);
  client::Client client(endpoint, config_.ForClient());
  const Audit audit{client, std::move(tablets), std::move(status), directory_, snapshot_files_};
  const std::string amiss = test::Await(simulator_.director(), check_->Inspect(audit));
  return check_->failed() ? failure() : amiss;
}

void Bench::OnEvent(Time now, const sim::Process& process, const Event& event) {
  scene_.Observe(now, process, event);
  gauges_.Observe(now, process, event);
  check_->OnEvent(now, process, event);
}

void Bench::OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) {
  scene_.ObserveEnd(process);
  check_->OnProcessEnd(now, process, reason);
}

}  // namespace tabletop::checks
