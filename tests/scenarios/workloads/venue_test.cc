// A Load in a venue that is one event loop with one endpoint, as it is among real processes.
#include "scenarios/workloads/venue.h"

#include <gmock/gmock.h>

#include <map>

#include "scenarios/history/judge.h"
#include "scenarios/runner/experiment.h"
#include "scenarios/spec/scenario_file.h"
#include "scenarios/workloads/load.h"

namespace tabletop::workloads {
namespace {

class OneLoop : public Venue {
 public:
  OneLoop(Env& env, rpc::ClusterId cluster) : endpoint_(env, cluster) {}

  uint64_t seed() const override { return 1; }
  rpc::Endpoint& endpoint() override { return endpoint_; }
  Duration Now() const override { return endpoint_.env().Now().time_since_epoch(); }
  WallTime LatestClock() override { return env().WallNow() + 1s; }
  void Launch(Guest& guest, const Posting& /*posting*/) override {
    runs_.try_emplace(&guest, env()).first->second.Spawn(guest.Run(endpoint_, {}));
  }
  void Kill(Guest& guest) override {
    runs_.at(&guest).Cancel();
    guest.OnEnd();
  }

 private:
  rpc::Endpoint endpoint_;
  std::map<const Guest*, Scope> runs_;
};

TEST(Venue, ClientsOfEveryServiceCanShareOneLoopAndBeJudged) {
  runner::Experiment experiment(
      spec::Parse("cluster = {pdus = 3, racks_per_pdu = 1, machines_per_rack = 2}", "test.toml").value());
  ASSERT_TRUE(experiment.Boot().ok());
  sim::Simulator& simulator = experiment.simulator();

  std::vector<std::unique_ptr<Workload>> owned;
  std::vector<const Workload*> workloads;
  for (const char* kind : {"counter", "cell-events", "cell-locks", "record-append", "namespace"}) {
    Workload& workload = *owned.emplace_back(*Make(kind));
    workload.options.clients = workload.options.rows = 3;
    workload.options.rate = "30";
    workloads.push_back(&workload);
  }
  const std::unique_ptr<history::Judge> judges[] = {history::NewAnswers(), history::NewLinearizability(),
                                                    history::NewRecords(), history::NewDurability()};
  std::vector<history::Sink*> sinks;
  for (const auto& judge : judges) sinks.push_back(judge.get());

  sim::Process& host = simulator.AddProcess(simulator.AddOutsideMachine("host"), "host", nullptr);
  OneLoop venue(host.env(), experiment.config().id);
  Load load(venue, experiment.config(), workloads, sinks);
  const auto settle = [&] {
    host.Wake();
    return simulator.RunUntil([&] { return !load.busy(); }, simulator.Now() + 1min);
  };
  load.Prepare();
  ASSERT_TRUE(settle());
  load.Start();
  host.Wake();
  simulator.RunFor(1s);
  load.Finish(10s);
  ASSERT_TRUE(settle());

  EXPECT_GT(load.figures().ok, 100);
  EXPECT_EQ(load.figures().failed + load.figures().unknown, 0);
  for (const auto& judge : judges) {
    judge->Conclude();
    EXPECT_EQ(judge->failure(), "");
  }
}

}  // namespace
}  // namespace tabletop::workloads
