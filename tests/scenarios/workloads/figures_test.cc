#include "scenarios/workloads/figures.h"

#include <gtest/gtest.h>

namespace tabletop::workloads {
namespace {

using enum history::Outcome;

history::Operation Begin(Meter& meter, std::string row, Duration start, int64_t client = 0) {
  history::Operation operation{.client = client, .row = std::move(row), .start = start};
  meter.Begin(operation);
  return operation;
}

void Finish(Meter& meter, history::Operation operation, Duration end, history::Outcome outcome = kOk) {
  operation.end = end;
  operation.outcome = outcome;
  meter.Finish(operation);
}

TEST(Meter, PercentilesAreWithinOnePercent) {
  Meter meter;
  for (int i = 1; i <= 1000; ++i) Finish(meter, Begin(meter, "a", i * 1s), i * 1s + i * 7us);
  const Figures figures = meter.Read(1h, 3600);
  EXPECT_NEAR(Seconds(figures.p50), Seconds(500 * 7us), Seconds(5 * 7us));
  EXPECT_NEAR(Seconds(figures.p99), Seconds(990 * 7us), Seconds(10 * 7us));
  EXPECT_EQ(figures.max_latency, 7ms);
  EXPECT_EQ(figures.availability, 1);
}

TEST(Meter, OutageLastsUntilTheNextSuccessOnItsRow) {
  Meter meter;
  Finish(meter, Begin(meter, "a", 1s), 2s, kUnknown);
  Finish(meter, Begin(meter, "b", 2s), 2s + 1ms);
  Finish(meter, Begin(meter, "a", 3s), 4s, kFailed);
  Finish(meter, Begin(meter, "a", 5s), 5500ms);
  Begin(meter, "c", 8s);
  const Figures figures = meter.Read(10s, 10);
  EXPECT_EQ(figures.longest_outage.row, "a");
  EXPECT_EQ(figures.longest_outage.length(), 4500ms);
  EXPECT_DOUBLE_EQ(figures.availability, 0.8);
  ASSERT_EQ(figures.disruptions.size(), 2);
  EXPECT_EQ(figures.disruptions[1].end, 10s);
}

TEST(Meter, SlowScanCostsItsClientOnce) {
  Meter meter;
  const auto first = Begin(meter, "a", 0s);
  const auto second = Begin(meter, "b", 0s);
  Finish(meter, first, 2s);
  Finish(meter, second, 3s);
  EXPECT_DOUBLE_EQ(meter.Read(10s, 10).availability, 0.7);
}

}  // namespace
}  // namespace tabletop::workloads
