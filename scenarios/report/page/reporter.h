// A run as one web page. docs/reports.md says what it shows.
//
//   page::Reporter reporter(scenario);
//   runner::Options options;
//   reporter.Watch(options);
//   const runner::Result result = runner::Run(scenario, options);
//   file << page::ToHtml(reporter.Conclude(result, "tabletop run ..."));
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/report/page/data.h"
#include "scenarios/report/page/wish.h"
#include "scenarios/runner/run.h"

namespace tabletop::page {

// More would outgrow the page.
inline constexpr size_t kMaxWishes = 5;

// Its memory grows with the cluster and its rows, as the simulator's does, and not with the run's length.
class Reporter {
 public:
  // The scenario must outlive it.
  explicit Reporter(const spec::Scenario& scenario, std::vector<Wish> wishes = {});
  ~Reporter();

  // Adds its recorders to those that `options` has, for one run.
  void Watch(runner::Options& options);
  // Runs the scenario a second time, for the details. `replay` is the command that gives this run.
  Data Conclude(const runner::Result& result, std::string_view replay,
                const std::function<void(const runner::Progress&)>& progress = nullptr);
  // The text of each wish that no operation matched.
  std::vector<std::string> Unmet() const;

 private:
  struct Recorders;
  const spec::Scenario& scenario_;
  std::unique_ptr<Recorders> recorders_;
};

// The whole page, which fetches nothing.
std::string ToHtml(const Data& data);

}  // namespace tabletop::page
