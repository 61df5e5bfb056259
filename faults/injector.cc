#include "faults/injector.h"

#include <list>

#include "engine/runtime/seam.h"
#include "faults/aim.h"
#include "faults/blow.h"
#include "faults/events.h"
#include "faults/kind.h"
#include "faults/triggers.h"

namespace tabletop::faults {
namespace {

// An arrival that finds this many of the same fault still under way is dropped.
constexpr size_t kMostEpisodes = 1000;
constexpr Duration kLoadSamplePeriod = 1s;

bool AimsAtLoad(const Fault& fault) {
  const Target::Term busiest{.form = Target::Form::kRole, .role = Role::kBusiestTablet};
  return std::ranges::count(fault.target.terms, busiest) + std::ranges::count(fault.peer.terms, busiest) > 0;
}

}  // namespace

// A fault has arrivals. Each arrival is an episode on the machines that its target then means, and each episode is one
// strike, or several if it rolls or flaps.
class Injector::Conductor : private sim::Observer {
 public:
  explicit Conductor(sim::Simulator& simulator) : stage_{simulator} { simulator.AddObserver(*this); }
  ~Conductor() override { stage_.simulator.RemoveObserver(*this); }

  const Stage& stage() const { return stage_; }
  const std::vector<Strike>& strikes() const { return strikes_; }
  const RoleTracker& roles() const { return roles_; }
  void KeepNoRecord() { recording_ = false; }

  std::vector<Strike> InForce() const {
    std::vector<Strike> strikes;
    strikes.reserve(in_force_.size());
    for (const auto& [number, ongoing] : in_force_) strikes.push_back(ongoing.strike);
    return strikes;
  }

  std::vector<Fault> Unfinished() const {
    std::vector<Fault> faults;
    for (const Plan& plan : plans_) {
      if (plan.arrivals.running() > 0) faults.push_back(plan.fault);
    }
    return faults;
  }

  void Start(std::vector<Fault> faults) {
    NameFaults(faults);
    if (sampler_.running() == 0 && std::ranges::any_of(faults, AimsAtLoad)) sampler_.Spawn(SampleLoad());
    for (Fault& fault : faults) {
      TT_CHECK(FindKind(fault.kind) != nullptr && !fault.Review(stage_.simulator.topology()));
      Plan& plan = plans_.emplace_back(std::move(fault), env_);
      plan.arrivals.Spawn(Arrive(plan.fault));
    }
  }

  void LiftAll() {
    sampler_.Cancel();
    End([](const std::string& /*name*/) { return true; });
  }

  void End(const std::function<bool(const std::string& name)>& is_chosen) {
    std::erase_if(watches_, [&](const Watch* watch) { return is_chosen(watch->fault.name); });
    for (Plan& plan : plans_) {
      if (is_chosen(plan.fault.name)) plan.arrivals.Cancel();
    }
    for (auto next = in_force_.begin(); next != in_force_.end();) {
      const auto& [number, ongoing] = *next++;
      if (is_chosen(ongoing.strike.name)) Lift(number);
    }
  }

 private:
  struct Plan {
    Plan(Fault planned, Env& env) : fault(std::move(planned)), arrivals(env) {}

    Fault fault;
    Scope arrivals;
  };

  struct Ongoing {
    Strike strike;
    std::unique_ptr<Blow> blow;
  };

  // A fault that is waiting for an event.
  struct Watch {
    const Fault& fault;
    uint64_t event_type;
    std::string_view probe;
    int64_t to_skip;
    Flag fired;
    sim::MachineIndex source = 0;
  };

  Task<> Arrive(const Fault& fault) {
    // Each episode has a stream of its own, so the times of arrival depend on nothing but the seed and the name.
    Random arrivals(stage_.simulator.seed(), "fault/" + fault.name);
    Scope episodes(env_);
    co_await env_.Sleep(fault.at.Draw(arrivals));
    for (int64_t left = fault.times.value_or(fault.every ? INT64_MAX : 1); left > 0; --left) {
      sim::MachineIndex trigger = 0;
      if (fault.every) co_await env_.Sleep(arrivals.Exponential(*fault.every));
      if (!fault.on.empty()) {
        if (fault.lasts) co_await episodes.Join();
        trigger = co_await NextTrigger(fault);
        co_await env_.Sleep(fault.after.Draw(arrivals));
      }
      const Random random(arrivals.Next());
      if (episodes.running() < kMostEpisodes) episodes.Spawn(RunEpisode(fault, trigger, random));
    }
    co_await episodes.Join();
  }

  Task<sim::MachineIndex> NextTrigger(const Fault& fault) {
    const bool probe = fault.on.starts_with(kProbePrefix);
    Watch watch{.fault = fault,
                .event_type = HashName(probe ? ProbeReached::kName : fault.on),
                .probe = probe ? std::string_view(fault.on).substr(kProbePrefix.size()) : "",
                .to_skip = fault.skip,
                .fired = Flag(env_)};
    watches_.push_back(&watch);
    co_await watch.fired.Raised();
    std::erase(watches_, &watch);
    co_return watch.source;
  }

  Task<> RunEpisode(const Fault& fault, sim::MachineIndex trigger, Random random) {
    while (!CanAim(fault.target, roles_) || !CanAim(fault.peer, roles_)) co_await roles_.filled().Next();
    const Aim aim = TakeAim(fault.target, stage_.simulator, roles_, trigger, random);
    const Aim peer = TakeAim(fault.peer, stage_.simulator, roles_, trigger, random);
    if (!fault.roll) co_return co_await Afflict(fault, aim, peer.machines, random);

    Scope machines(env_);
    for (const sim::MachineIndex machine : aim.machines) {
      machines.Spawn(Afflict(fault, {aim.drawn, {machine}}, peer.machines, Random(random.Next())));
      co_await env_.Sleep(*fault.roll);
    }
    co_await machines.Join();
  }

  Task<> Afflict(const Fault& fault, Aim aim, Victims peers, Random random) {
    const Duration length = fault.lasts                                      ? fault.lasts->Draw(random)
                            : FindKind(fault.kind)->momentary && !fault.flap ? 0s
                                                                             : kForever;
    const Time end = env_.Now() + fault.warning + length;
    const auto phase_end = [&](Duration lead) {
      return fault.flap ? std::min(end, env_.Now() + lead + random.Between(*fault.flap / 2, *fault.flap * 3 / 2)) : end;
    };
    do {
      const std::optional<uint64_t> strike = Inflict(fault, aim, peers, Random(random.Next()));
      co_await env_.SleepUntil(phase_end(fault.warning));
      if (strike) Lift(*strike);
      co_await env_.SleepUntil(phase_end(0s));
    } while (env_.Now() < end);
  }

  // Gives the strike's number, unless there is nothing to strike or the budget forbids it.
  std::optional<uint64_t> Inflict(const Fault& fault, const Aim& aim, const Victims& peers, Random random) {
    if (aim.machines.empty()) return std::nullopt;
    const Kind& kind = *FindKind(fault.kind);
    auto blow = std::make_unique<Blow>(stage_, fault, aim.machines, peers, random);
    if (kind.assess != nullptr && !stage_.ledger.Admit(kind.assess(*blow), fault.keep_budget)) return std::nullopt;

    const uint64_t number = struck_++;
    const Ongoing& ongoing =
        in_force_[number] = {{fault.name, fault.kind, aim.drawn.Format(), aim.machines, env_.Now()}, std::move(blow)};
    if (recording_) strikes_.push_back(ongoing.strike);
    env_.Emit(FaultStruck{number, fault.kind, ongoing.strike.target, aim.machines});
    kind.inflict(*ongoing.blow);
    return number;
  }

  void Lift(uint64_t number) {
    const Ongoing ended = std::move(in_force_.extract(number).mapped());
    if (number < strikes_.size()) strikes_[number].lifted_at = env_.Now();
    env_.Emit(FaultLifted{number, ended.strike.kind, ended.strike.target});
    ended.blow->Lift();
  }

  Task<> SampleLoad() {
    for (;; co_await env_.Sleep(kLoadSamplePeriod)) roles_.SampleLoad();
  }

  void Notice(const sim::Process& source, uint64_t event_type, std::string_view probe) {
    if (source.machine().kind() == sim::Machine::Kind::kDirector) return;
    for (Watch* watch : watches_) {
      if (watch->event_type != event_type || watch->probe != probe || watch->to_skip-- != 0) continue;
      watch->source = source.machine().index();
      watch->fired.Raise();
    }
  }

  void OnEvent(Time /*now*/, const sim::Process& process, const Event& event) override {
    stage_.ledger.Observe(process, event);
    roles_.Observe(process, event);
    const auto* reached = event.As<ProbeReached>();
    Notice(process, event.type_id(), reached != nullptr ? std::string_view(reached->probe) : "");
  }
  void OnProcessStart(Time /*now*/, const sim::Process& process) override {
    Notice(process, HashName(kProcessStarted), "");
  }
  void OnProcessEnd(Time /*now*/, const sim::Process& process, std::string_view /*reason*/) override {
    roles_.ObserveEnd(process);
  }

  Stage stage_;
  Env& env_ = stage_.simulator.director().env();
  RoleTracker roles_{stage_.simulator};
  std::vector<Watch*> watches_;
  std::vector<Strike> strikes_;
  uint64_t struck_ = 0;
  bool recording_ = true;
  std::list<Plan> plans_;
  std::map<uint64_t, Ongoing> in_force_;
  Scope sampler_{env_};
};

Injector::Injector(sim::Simulator& simulator) : conductor_(std::make_unique<Conductor>(simulator)) {}
Injector::~Injector() = default;

void Injector::Start(std::vector<Fault> faults) { conductor_->Start(std::move(faults)); }
void Injector::LiftAll() { conductor_->LiftAll(); }
void Injector::Lift(std::string_view name) {
  conductor_->End([name](const std::string& other) { return other == name; });
}

std::vector<Strike> Injector::InForce() const { return conductor_->InForce(); }
std::vector<Fault> Injector::Unfinished() const { return conductor_->Unfinished(); }
void Injector::KeepNoRecord() { conductor_->KeepNoRecord(); }
const RoleTracker& Injector::roles() const { return conductor_->roles(); }
const std::vector<Strike>& Injector::strikes() const { return conductor_->strikes(); }
uint64_t Injector::skipped() const { return conductor_->stage().ledger.skipped(); }
const std::string& Injector::budget_excess() const { return conductor_->stage().ledger.excess(); }

bool Injector::misconfigured(sim::MachineIndex machine) const {
  return conductor_->stage().wrong_ids.contains(machine);
}
bool Injector::mistuned(sim::MachineIndex machine) const {
  return conductor_->stage().wrong_settings.contains(machine);
}

}  // namespace tabletop::faults
