#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "scenarios/runner/experiment.h"
#include "scenarios/shell/diary.h"
#include "scenarios/shell/survey.h"

namespace tabletop::shell {

// One run at a prompt. All that sets it apart from any other is its scenario, its steps and the time, so it goes back
// by running again from power-on, and a scenario can hold it. Times count from when the cluster first served.
class Session {
 public:
  // Told often while it simulates, and at last with `now` equal to `goal`.
  using Progress = std::function<void(Duration now, Duration goal)>;

  // Where the session stood between two commands.
  struct Moment {
    size_t steps = 0;
    Duration time{};

    bool operator==(const Moment&) const = default;
  };
  struct Past {
    std::vector<steps::Record> records;
    std::vector<Moment> moments{1};  // From the start to the present.

    // Without its last `count` moments. It must have more.
    Past Undoing(size_t count) const;
    // As it was at `time`, or else at the start of the step that was then under way.
    Past At(Duration time) const;
  };

  // The scenario must be valid, with no part left random. What it expects, of figures and of steps, is dropped.
  explicit Session(spec::Scenario scenario, Progress progress = [](Duration, Duration) {});
  // Boots the cluster. A scenario with steps, or a saved session, is played to its end.
  absl::Status Open();

  Duration now() const { return past_.moments.back().time; }
  const Past& past() const { return past_; }

  // Runs until the step has ended. One that is refused changes nothing.
  absl::StatusOr<steps::Record> Perform(std::string command);
  // Runs until `time`, or until `done`, which is asked after every step of the simulator.
  void AdvanceTo(Duration time, const std::function<bool()>& done);
  // `past` is one that this session has had, or was cut from one.
  void Return(Past past);

  // A scenario that runs just as the session has.
  spec::Scenario AsScenario() const;
  // What that scenario's run gives. The session stays where it is.
  runner::Result Judge();

  // These last until the next Return or Judge.
  runner::Experiment& experiment() { return Live().experiment; }
  Diary& diary() { return Live().diary; }
  const Survey& survey() { return Live().survey; }

 private:
  struct Run {
    Run(const spec::Scenario& scenario, std::function<void(const runner::Progress&)> progress);

    Diary diary;
    Survey survey;
    runner::Experiment experiment;
  };

  absl::Status Boot(const spec::Scenario& scenario);
  Run& Live();
  void Simulate(Duration goal, const std::function<bool()>& done = nullptr);
  void FinishSteps();
  void NoteMoment(Moment moment);
  Duration Elapsed();

  spec::Scenario scenario_;
  Progress progress_;
  Past past_;
  std::unique_ptr<Run> run_;  // Null until it is next needed.
  Duration goal_{};
};

}  // namespace tabletop::shell
