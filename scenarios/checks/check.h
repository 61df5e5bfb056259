#pragma once

#include <fmt/core.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scenarios/checks/audit.h"
#include "scenarios/checks/scene.h"
#include "scenarios/history/operation.h"
#include "sim/observer.h"

namespace tabletop::checks {

// Knows one invariant. It hears of events as an observer and of operations as a sink, and keeps only what it still
// needs. What must *always* hold, it checks as it hears, and calls Fail. What must hold *in the end*, it checks in
// Inspect.
class Check : public sim::Observer, public history::Sink {
 public:
  explicit Check(Scene& scene) : scene_(scene) {}

  // Says what is still amiss, or nothing. After the read-back it is asked again and again, until it says nothing; if
  // the cluster's time to settle runs out first, the check fails with its last answer.
  virtual Task<std::string> Inspect(const Audit& /*audit*/) { co_return ""; }

  bool failed() const { return !failure_.empty(); }
  const std::string& failure() const { return failure_; }
  // Replaces any earlier failure.
  void SetFailure(std::string detail);

 protected:
  const Scene& scene() const { return scene_; }
  const roles::Settings& settings() const { return scene_.config.settings; }

  // Keeps the first failure, and puts the time before it.
  template <typename... Arguments>
  void Fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (!failed()) SetFailure(Stamped(fmt::format(format, std::forward<Arguments>(arguments)...)));
  }

 private:
  std::string Stamped(std::string_view detail) const;

  Scene& scene_;
  std::string failure_;
};

struct Kind {
  std::string_view name;
  std::unique_ptr<Check> (*make)(Scene&);
  std::optional<faults::Service> subject;  // It gives no verdict on a cluster that does not run this.
};

template <typename T>
std::unique_ptr<Check> New(Scene& scene) {
  return std::make_unique<T>(scene);
}

// Every check, causes before their symptoms. To add your own, before a run: `Kinds().push_back({"mine", New<Mine>})`.
std::vector<Kind>& Kinds();

}  // namespace tabletop::checks
