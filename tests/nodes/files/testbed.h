#pragma once

#include <list>
#include <string>
#include <vector>

#include "nodes/files/client/census.h"
#include "nodes/files/client/operator.h"
#include "tests/support/simulation.h"

namespace tabletop::files {

inline constexpr WriterId kWriter{7};

// `size` bytes that differ from place to place, and from one seed to the next.
std::string Noise(ByteCount size, uint64_t seed = 0);

using Records = std::vector<std::string>;
// Adds all that `reader` has to give for now.
Task<absl::Status> ReadOn(RecordReader& reader, Records& records);

rpc::Header HeaderOf(const sim::Transit& transit);
template <typename Request>
bool Asks(const sim::Transit& transit) {
  return HeaderOf(transit).kind == rpc::Header::Kind::kRequest && HeaderOf(transit).method == rpc::kMethodOf<Request>;
}
template <typename Request>
bool Answers(const sim::Transit& transit) {
  return HeaderOf(transit).kind != rpc::Header::Kind::kRequest && HeaderOf(transit).method == rpc::kMethodOf<Request>;
}

// A simulated file service: a chunkserver on each machine, and three masters on machines outside the cluster.
class Testbed : private sim::Observer {
 public:
  struct User {
    User(sim::Process& own_process, Location location, const std::vector<std::string>& masters,
         const Settings& settings);

    sim::Process& process;
    rpc::Endpoint endpoint;
    Client client;
    Operator admin{client};
  };

  explicit Testbed(Settings settings = {}, sim::Topology topology = {3, 2, 2}, uint64_t seed = 1,
                   const sim::Hardware& hardware = {});
  ~Testbed() override { simulator_.RemoveObserver(*this); }

  sim::Simulator& simulator() { return simulator_; }
  sim::Machine& machine(sim::MachineIndex index) { return simulator_.machine(index); }
  sim::Process& chunkserver(sim::MachineIndex index) const { return *chunkservers_.at(index); }
  const std::vector<sim::Process*>& masters() const { return masters_; }
  sim::Process& leader() const { return *leader_; }
  const Census& census() const { return census_; }
  // The chunkserver takes itself for another cluster's from its next start, or for this one's again.
  void Misconfigure(sim::MachineIndex index, bool wrong);

  // It takes itself to be at `location`, if that is given.
  User& AddUser(std::optional<Location> location = {});
  User& user() { return users_.front(); }
  Client& client() { return users_.front().client; }
  // Runs a task of client()'s.
  template <typename T>
  T Run(Task<T> task) {
    return test::Await(users_.front().process, std::move(task));
  }
  // An open file that holds `bytes`.
  std::unique_ptr<Writer> Start(const std::string& path, const std::string& bytes, Priority = Priority::kNormal);
  // A closed file that holds `bytes`. Gives its last chunk.
  ChunkId Write(const std::string& path, const std::string& bytes, Priority = Priority::kNormal);
  // "file-0" and so on.
  void WriteMany(int files, ByteCount size = 1000);
  absl::StatusOr<std::string> Read(const std::string& path);
  Records ReadRecords(const std::string& path);
  // Every path, with spaces between.
  std::string Listing(bool trash = false);
  Operator& admin() { return users_.front().admin; }
  FleetState Survey() { return Run(admin().Survey()).value(); }

  ChunkId LastChunk(const std::string& path) const { return census_.files().at(path).chunks.back(); }
  // The machines that the last chunk of `path` was opened on.
  std::vector<sim::MachineIndex> ChainOf(const std::string& path) const;
  // The running chunkservers whose disks really hold a current replica of the sealed chunk.
  std::vector<sim::MachineIndex> HoldersOf(ChunkId chunk) const;
  size_t PdusOf(const std::vector<sim::MachineIndex>& machines) const;
  void PowerOffPdu(uint32_t pdu);
  void Rot(sim::MachineIndex index, ChunkId chunk);

  // Runs until each sealed chunk has the current replicas that it should, on up to `pdus` PDUs, and running
  // chunkservers hold no others.
  [[nodiscard]] ::testing::AssertionResult Heals(size_t pdus = 3, Duration limit = 2min);
  // How often a replica has vouched for bytes that were not on its disk.
  int false_acknowledgements() const { return false_acknowledgements_; }

 private:
  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  std::string FindFlaw(size_t pdus) const;

  Settings settings_;
  std::vector<std::string> master_names_;
  std::vector<rpc::ClusterId> cluster_ids_;
  sim::Simulator simulator_;
  std::vector<sim::Process*> masters_;
  std::vector<sim::Process*> chunkservers_;
  sim::Process* leader_ = nullptr;
  Census census_;
  int false_acknowledgements_ = 0;
  std::list<User> users_;
};

}  // namespace tabletop::files
