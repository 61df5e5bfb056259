#include "scenarios/workloads/load.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "scenarios/workloads/crowd.h"
#include "scenarios/workloads/simulated_venue.h"
#include "scenarios/workloads/steward.h"

namespace tabletop::workloads {

class Load::Stages final : private Journal {
 public:
  Stages(Venue& venue, const roles::ClusterConfig& config, const std::vector<const Workload*>& workloads,
         std::vector<history::Sink*> sinks)
      : venue_(venue), env_(venue.env()), sinks_(std::move(sinks)), crowd_(venue, config, *this) {
    sinks_.push_back(&meter_);
    TableNamer namer;
    for (const Workload* workload : workloads) crowd_.Add(tables_.emplace_back(namer.Next(*workload), *workload));
    steward_.emplace(venue, config, static_cast<Journal&>(*this), crowd_.size());
  }

  void Prepare() {
    stage_.Spawn(steward_->AwaitServices());
    for (Table& table : tables_) stage_.Spawn(steward_->Prepare(table));
  }
  void Start() { crowd_.Start(); }
  void Finish(Duration limit) { stage_.Spawn(StopAndReadBack(env_.Now() + limit)); }
  bool busy() const { return stage_.running() > 0; }

  void Abandon() {
    stage_.Cancel();
    crowd_.Abandon();
    steward_->Abandon();
  }

  Figures figures() const { return meter_.Read(std::min(ended_, Now()), crowd_.seconds_spent()); }

 private:
  Task<> StopAndReadBack(Time deadline) {
    co_await crowd_.Stop(deadline);
    Scope tables(env_);
    for (Table& table : tables_) tables.Spawn(steward_->ReadBack(table, deadline));
    co_await tables.Join();
    steward_->Abandon();
    ended_ = Now();
  }

  Duration Now() const override { return venue_.Now(); }
  WallTime LatestClock() override { return venue_.LatestClock(); }
  void Missed(Table& table, int64_t row) override { steward_->Probe(table, row); }
  void Begin(const history::Operation& operation) override {
    for (history::Sink* sink : sinks_) sink->Begin(operation);
  }
  void Finish(const history::Operation& operation) override {
    for (history::Sink* sink : sinks_) sink->Finish(operation);
  }

  Venue& venue_;
  Env& env_;
  std::vector<history::Sink*> sinks_;
  Meter meter_;
  Duration ended_ = Duration::max();
  std::deque<Table> tables_;
  Crowd crowd_;
  std::optional<Steward> steward_;
  Scope stage_{env_};
};

Load::Load(Venue& venue, const roles::ClusterConfig& config, const std::vector<const Workload*>& workloads,
           std::vector<history::Sink*> sinks)
    : stages_(std::make_unique<Stages>(venue, config, workloads, std::move(sinks))) {}

Load::Load(sim::Simulator& simulator, const roles::ClusterConfig& config, const std::vector<const Workload*>& workloads,
           std::vector<history::Sink*> sinks)
    : own_venue_(std::make_unique<SimulatedVenue>(simulator, config.id)),
      stages_(std::make_unique<Stages>(*own_venue_, config, workloads, std::move(sinks))) {}

Load::~Load() = default;

void Load::Prepare() { stages_->Prepare(); }
void Load::Start() { stages_->Start(); }
void Load::Finish(Duration limit) { stages_->Finish(limit); }
bool Load::busy() const { return stages_->busy(); }
void Load::Abandon() { stages_->Abandon(); }
Figures Load::figures() const { return stages_->figures(); }

}  // namespace tabletop::workloads
