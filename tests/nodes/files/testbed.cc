#include "tests/nodes/files/testbed.h"

#include <fmt/core.h>

#include <set>

#include "engine/paxos/events.h"
#include "engine/paxos/replica.h"
#include "nodes/files/chunkserver/chunkserver.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/events.h"
#include "nodes/files/master/master.h"

namespace tabletop::files {
namespace {

constexpr rpc::ClusterId kCluster{42};

Task<> MasterProgram(Env& env, std::vector<std::string> masters, paxos::Seat seat, Settings settings, bool format) {
  if (format) CO_ASSERT_OK(co_await paxos::Format(env, kCluster, MasterGroup(masters), seat));
  rpc::Endpoint endpoint(env, kCluster);
  co_await RunMaster(endpoint, masters, seat, settings, {.log_size = 16 * kKiB});
}

Task<> ChunkserverProgram(Env& env, rpc::ClusterId cluster, std::vector<std::string> masters, Location location,
                          Settings settings) {
  rpc::Endpoint endpoint(env, cluster);
  co_await RunChunkserver(endpoint, masters, location, settings);
}

Contents DurableContents(const sim::Process& process, ChunkId chunk) {
  const auto& files = process.directory().durable_files();
  const auto file = files.find(ReplicaName(chunk));
  if (file == files.end() || process.directory().Find(file->first) != file->second) return {};
  return ScanReplica(chunk, file->second->ReadDurable()).index.contents();
}

}  // namespace

std::string Noise(ByteCount size, uint64_t seed) {
  Random random(seed);
  std::string bytes;
  while (bytes.size() < size) AppendFixed(bytes, random.Next());
  bytes.resize(size);
  return bytes;
}

Task<absl::Status> ReadOn(RecordReader& reader, Records& records) {
  while (true) {
    CO_ASSIGN_OR_RETURN(std::optional<std::string> record, co_await reader.Next());
    if (!record) co_return absl::OkStatus();
    records.push_back(*std::move(record));
  }
}

rpc::Header HeaderOf(const sim::Transit& transit) {
  return rpc::ReadHeader(transit.bytes, kCluster).value_or(rpc::Header{});
}

Testbed::User::User(sim::Process& own_process, Location location, const std::vector<std::string>& masters,
                    const Settings& settings)
    : process(own_process), endpoint(process.env(), kCluster), client(endpoint, masters, location, settings) {}

Testbed::Testbed(Settings settings, sim::Topology topology, uint64_t seed, const sim::Hardware& hardware)
    : settings_(std::move(settings)),
      cluster_ids_(topology.machines(), kCluster),
      simulator_(seed, std::move(topology), hardware) {
  simulator_.AddObserver(*this);
  for (paxos::Seat seat = 0; seat < 3; ++seat) {
    const auto program = [this, seat](Env& env) {
      return MasterProgram(env, master_names_, seat, settings_, masters_[seat]->starts() == 1);
    };
    masters_.push_back(
        &simulator_.AddProcess(simulator_.AddOutsideMachine(fmt::format("master-{}", seat)), "m", program));
    master_names_.push_back(masters_.back()->full_name());
  }
  for (sim::MachineIndex index = 0; index < cluster_ids_.size(); ++index) {
    chunkservers_.push_back(&simulator_.AddProcess(index, "chunks", [this, index](Env& env) {
      return ChunkserverProgram(env, cluster_ids_[index], master_names_, machine(index).location(), settings_);
    }));
  }
  AddUser();
  simulator_.RunFor(5s);
}

void Testbed::Misconfigure(sim::MachineIndex index, bool wrong) {
  cluster_ids_.at(index) = wrong ? kCluster.Next() : kCluster;
}

Testbed::User& Testbed::AddUser(std::optional<Location> location) {
  sim::Process& process = test::AddClient(simulator_, fmt::format("user-{}", users_.size()));
  return users_.emplace_back(process, location.value_or(process.machine().location()), master_names_, settings_);
}

std::unique_ptr<Writer> Testbed::Start(const std::string& path, const std::string& bytes, Priority priority) {
  std::unique_ptr<Writer> writer = Run(client().Create(path, kWriter, priority)).value();
  EXPECT_OK(Run(writer->Append(bytes)));
  return writer;
}

ChunkId Testbed::Write(const std::string& path, const std::string& bytes, Priority priority) {
  EXPECT_OK(Run(Start(path, bytes, priority)->Close()));
  return LastChunk(path);
}

absl::StatusOr<std::string> Testbed::Read(const std::string& path) {
  ASSIGN_OR_RETURN(const std::shared_ptr<Reader> reader, Run(client().Open(path)));
  return Run(reader->Read(0, reader->size()));
}

void Testbed::WriteMany(int files, ByteCount size) {
  for (int file = 0; file < files; ++file) Write(fmt::format("file-{}", file), Noise(size, file));
}

std::string Testbed::Listing(bool trash) {
  std::string paths;
  const std::vector<FileInfo> files = Run(trash ? client().ListTrash("") : client().List("")).value();
  for (const FileInfo& file : files) paths += (paths.empty() ? "" : " ") + file.path;
  return paths;
}

Records Testbed::ReadRecords(const std::string& path) {
  Records records;
  EXPECT_OK(Run(ReadOn(*Run(client().OpenRecords(path)).value(), records)));
  return records;
}

void Testbed::PowerOffPdu(uint32_t pdu) {
  for (const sim::MachineIndex index : simulator_.topology().MachinesOnPdu(pdu)) machine(index).PowerOff();
}

std::vector<sim::MachineIndex> Testbed::ChainOf(const std::string& path) const {
  std::vector<sim::MachineIndex> machines;
  for (const Server& link : census_.chunks().at(LastChunk(path)).chain) machines.push_back(link.location.machine);
  return machines;
}

std::vector<sim::MachineIndex> Testbed::HoldersOf(ChunkId chunk) const {
  const Contents sealed = census_.chunks().at(chunk).sealed.value_or(Contents{});
  std::vector<sim::MachineIndex> holders;
  for (const sim::Process* server : chunkservers_) {
    if (server->running() && DurableContents(*server, chunk).Covers(sealed))
      holders.push_back(server->machine().index());
  }
  return holders;
}

size_t Testbed::PdusOf(const std::vector<sim::MachineIndex>& machines) const {
  std::set<uint32_t> pdus;
  for (const sim::MachineIndex index : machines) pdus.insert(simulator_.topology().LocationOf(index).pdu);
  return pdus.size();
}

void Testbed::Rot(sim::MachineIndex index, ChunkId chunk) {
  Random random(index);
  chunkserver(index).directory().Find(ReplicaName(chunk))->Rot(0, random);
}

::testing::AssertionResult Testbed::Heals(size_t pdus, Duration limit) {
  for (const Time end = simulator_.Now() + limit;; simulator_.RunFor(2s)) {
    const std::string flaw = FindFlaw(pdus);
    if (flaw.empty()) return ::testing::AssertionSuccess();
    if (simulator_.Now() >= end) return ::testing::AssertionFailure() << flaw;
  }
}

std::string Testbed::FindFlaw(size_t pdus) const {
  std::map<ChunkId, size_t> files;
  for (const sim::Process* server : chunkservers_) {
    for (const auto& [name, file] : server->directory().files()) {
      if (!server->running() || name.starts_with("disk-")) continue;
      const ChunkId chunk = ParseReplicaName(name).value_or(ChunkId{});
      if (!census_.chunks().contains(chunk)) return fmt::format("{} keeps {}", server->full_name(), name);
      ++files[chunk];
    }
  }
  for (const auto& [chunk, record] : census_.chunks()) {
    if (!record.sealed) continue;
    const std::vector<sim::MachineIndex> holders = HoldersOf(chunk);
    const size_t wanted = record.replicas;
    if (files[chunk] == wanted && holders.size() == wanted && PdusOf(holders) == std::min(pdus, wanted)) continue;
    return fmt::format("chunk {} has {} replicas, and is current on {}", chunk.value, files[chunk], Describe(holders));
  }
  return "";
}

void Testbed::OnEvent(Time /*now*/, const sim::Process& process, const Event& event) {
  census_.Observe(event);
  if (event.As<paxos::LeaderElected>() != nullptr) leader_ = simulator_.FindProcess(process.address());
  if (const auto* synced = event.As<AppendSynced>()) {
    const auto file = process.directory().Find(ReplicaName(synced->chunk));
    if (file != nullptr && file->damaged()) return;
    false_acknowledgements_ += DurableContents(process, synced->chunk).length < synced->length;
  }
}

}  // namespace tabletop::files
