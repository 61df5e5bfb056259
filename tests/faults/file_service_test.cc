// The ledger against the real file service: whatever it calls within the budget, the service must survive.
#include <fmt/core.h>

#include <map>

#include "engine/paxos/replica.h"
#include "faults/events.h"
#include "faults/random_fault.h"
#include "nodes/files/chunkserver/chunkserver.h"
#include "nodes/files/client/client.h"
#include "nodes/files/master/master.h"
#include "tests/faults/testbed.h"

namespace tabletop::faults {
namespace {

constexpr rpc::ClusterId kCluster{1};
constexpr Duration kStorm = 40s;

class FileService {
 public:
  explicit FileService(uint64_t seed) : simulator(seed, {3, 1, 3}) {
    const MachineList seats = sim::Spread(simulator.topology(), 3);
    for (const sim::MachineIndex machine : seats) masters_.push_back(sim::NameOf(machine, "file-master"));
    for (paxos::Seat seat = 0; seat < seats.size(); ++seat) {
      simulator.AddProcess(seats[seat], "file-master",
                           [=, this](Env& env) { return RunMaster(env, seats[seat], seat); });
    }
    for (sim::MachineIndex machine = 0; machine < simulator.topology().machines(); ++machine) {
      simulator.AddProcess(machine, "chunkserver", [=, this](Env& env) { return RunChunkserver(env, machine); });
    }
    simulator.RunFor(5s);
  }

  // Writes small files under `faults`, and then reads back all that was acknowledged.
  absl::Status Endure(std::vector<Fault> faults) {
    sim::Process& writer =
        simulator.AddProcess(simulator.AddOutsideMachine("writer"), "client", [this](Env& env) { return Write(env); });
    simulator.RunFor(2s);
    injector.Start(std::move(faults));
    simulator.RunFor(kStorm);
    injector.LiftAll();
    writer.Hold();
    writer.Kill();
    simulator.RunFor(30s);
    return test::RunIn(test::AddClient(simulator), [this](Env& env) { return ReadBack(env); });
  }

  sim::Simulator simulator;
  Injector injector{simulator};

 private:
  rpc::ClusterId ClusterOf(sim::MachineIndex machine) const {
    return injector.misconfigured(machine) ? kCluster.Next() : kCluster;
  }

  Task<> RunMaster(Env& env, sim::MachineIndex machine, paxos::Seat seat) {
    if (simulator.Now() == Time{}) {
      CO_ASSERT_OK(co_await paxos::Format(env, kCluster, files::MasterGroup(masters_), seat));
    }
    rpc::Endpoint endpoint(env, ClusterOf(machine));
    co_await files::RunMaster(endpoint, masters_, seat, settings_, {});
  }

  Task<> RunChunkserver(Env& env, sim::MachineIndex machine) {
    rpc::Endpoint endpoint(env, ClusterOf(machine));
    co_await files::RunChunkserver(endpoint, masters_, simulator.topology().LocationOf(machine), settings_);
  }

  Task<> Write(Env& env) {
    rpc::Endpoint endpoint(env, kCluster);
    files::Client client(endpoint, masters_, {}, settings_);
    for (;; co_await env.Sleep(100ms)) {
      const std::string path = fmt::format("/{}", env.random().Next());
      const auto file = co_await client.Create(path, {1});
      for (int appends = 0; file.ok() && appends < 10; ++appends) {
        const std::string bytes = fmt::format("{:>300}", env.random().Next());
        if (!(co_await (*file)->Append(bytes)).ok()) break;
        acknowledged_[path] += bytes;
        co_await env.Sleep(200ms);
      }
      if (file.ok() && env.random().Chance(0.9)) (co_await (*file)->Close()).IgnoreError();
    }
  }

  Task<absl::Status> ReadBack(Env& env) {
    rpc::Endpoint endpoint(env, kCluster);
    files::Client client(endpoint, masters_, {}, settings_);
    EXPECT_FALSE(acknowledged_.empty());
    for (const auto& [path, bytes] : acknowledged_) {
      CO_RETURN_IF_ERROR((co_await client.Seal(path)).status());
      CO_ASSIGN_OR_RETURN(const auto reader, co_await client.Open(path));
      CO_ASSIGN_OR_RETURN(const std::string read, co_await reader->Read(0, bytes.size()));
      EXPECT_TRUE(read == bytes) << path;
    }
    co_return absl::OkStatus();
  }

  std::vector<std::string> masters_;
  files::Settings settings_{.chunk_size = 4 * kKiB, .repair_delay = 2s, .scrub_interval = 10s};
  std::map<std::string, std::string> acknowledged_;
};

TEST(LedgerAndFileService, RandomFaultsThatKeepTheBudgetLoseNothing) {
  size_t damaged = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    FileService service(seed);
    const test::EventLog<FileDamaged> damages(service.simulator);
    Random random(seed);
    std::vector<Fault> faults = {*ReadFault("disk-loss; every=5s; for=10ms..5s; keep_budget=true"),
                                 *ReadFault("corruption; every=5s; for=3s; rate=0.2; keep_budget=true")};
    while (faults.size() < 8) {
      faults.push_back(RandomFault(*random.Pick(Kinds()), service.simulator.topology(), kStorm, random));
    }
    EXPECT_OK(service.Endure(faults)) << "seed " << seed;
    EXPECT_EQ(service.injector.budget_excess(), "") << "seed " << seed;
    damaged += damages.entries().size();
  }
  EXPECT_GT(damaged, 50);
}

TEST(LedgerAndFileService, DestroyingEveryReplicaIsBeyondTheBudget) {
  FileService service(1);
  const std::string all_but_the_masters = "machine:1, machine:2, machine:4, machine:5, machine:7, machine:8";
  EXPECT_FALSE(service.Endure({*ReadFault("disk-loss; at=30s; for=1s; target=" + all_but_the_masters)}).ok());
  EXPECT_THAT(service.injector.budget_excess(), ::testing::HasSubstr("chunk"));
}

}  // namespace
}  // namespace tabletop::faults
