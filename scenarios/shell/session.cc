#include "scenarios/shell/session.h"

#include <algorithm>

namespace tabletop::shell {
namespace {

constexpr Duration kShortestScenario = 1ms;

}  // namespace

Session::Past Session::Past::Undoing(size_t count) const {
  Past earlier = *this;
  earlier.moments.resize(moments.size() - count);
  earlier.records.resize(earlier.moments.back().steps);
  return earlier;
}

Session::Past Session::Past::At(Duration time) const {
  Past earlier = Undoing(moments.end() - std::ranges::upper_bound(moments, time, {}, &Moment::time));
  const Moment last = earlier.moments.back();
  const bool in_step = last.steps < records.size() && records[last.steps].began == last.time;
  if (last.time < time && !in_step) earlier.moments.push_back({last.steps, time});
  return earlier;
}

Session::Run::Run(const spec::Scenario& scenario, std::function<void(const runner::Progress&)> progress)
    : experiment(scenario,
                 {.observers = {&diary, &survey}, .message_observer = &diary, .progress = std::move(progress)}) {
  diary.set_cluster(experiment.config().id);
}

Session::Session(spec::Scenario scenario, Progress progress)
    : scenario_(std::move(scenario)), progress_(std::move(progress)) {
  scenario_.expect = {};
  for (steps::Step& step : scenario_.steps) step.gives.reset();
}

absl::Status Session::Open() {
  RETURN_IF_ERROR(Boot(scenario_));
  Simulate(scenario_.session || !scenario_.steps.empty() ? scenario_.duration : 0s);
  FinishSteps();
  return absl::OkStatus();
}

absl::Status Session::Boot(const spec::Scenario& scenario) {
  run_ = std::make_unique<Run>(scenario, [this](const runner::Progress& progress) {
    if (progress.stage == runner::Progress::Stage::kRunning) progress_(progress.elapsed, goal_);
  });
  return run_->experiment.Boot();
}

Session::Run& Session::Live() {
  if (run_ == nullptr) {
    TT_CHECK(Boot(AsScenario()).ok());
    Simulate(now());
  }
  return *run_;
}

Duration Session::Elapsed() { return experiment().simulator().Now() - experiment().origin(); }

void Session::Simulate(Duration goal, const std::function<bool()>& done) {
  runner::Experiment& running = experiment();
  goal_ = goal;
  running.AdvanceTo(running.origin() + goal, done);
  progress_(goal, goal);
}

// Runs until every step has ended, and adds those that are new to the past.
void Session::FinishSteps() {
  const steps::Performer& performer = experiment().performer();
  while (!performer.idle()) Simulate(Elapsed() + steps::Performer::kPatience, [&] { return performer.idle(); });
  for (size_t next = past_.records.size(); next < performer.records().size(); ++next) {
    const steps::Record& record = past_.records.emplace_back(performer.records()[next]);
    NoteMoment({next, record.began});
    NoteMoment({next + 1, record.ended});
  }
  NoteMoment({past_.records.size(), Elapsed()});
}

void Session::NoteMoment(Moment moment) {
  if (moment != past_.moments.back()) past_.moments.push_back(moment);
}

absl::StatusOr<steps::Record> Session::Perform(std::string command) {
  RETURN_IF_ERROR(experiment().performer().Add({now(), std::move(command)}));
  FinishSteps();
  return past_.records.back();
}

void Session::AdvanceTo(Duration time, const std::function<bool()>& done) {
  Simulate(time, done);
  NoteMoment({past_.records.size(), Elapsed()});
}

void Session::Return(Past past) {
  past_ = std::move(past);
  run_.reset();
}

spec::Scenario Session::AsScenario() const {
  spec::Scenario saved = scenario_;
  saved.session = true;
  saved.duration = std::max(now(), kShortestScenario);
  saved.steps.clear();
  for (const steps::Record& record : past_.records)
    saved.steps.push_back({record.began, record.step.command, record.gist});
  return saved;
}

runner::Result Session::Judge() {
  Simulate(std::max(now(), kShortestScenario));
  runner::Result result = experiment().Conclude();
  run_.reset();
  return result;
}

}  // namespace tabletop::shell
