#include "scenarios/runner/occupancy.h"

#include <gtest/gtest.h>

#include "nodes/client/events.h"
#include "nodes/lock/client/events.h"
#include "sim/simulator.h"

namespace tabletop::runner {
namespace {

class Occupied : public ::testing::Test {
 protected:
  template <typename T>
  void At(Duration time, const T& event) {
    occupancy_.OnEvent(Time(time), simulator_.director(), Event(event));
  }
  void Serve(Duration time, uint64_t server, uint64_t tablet, KeyRange range) {
    At(time, client::TabletServing{{server}, client::kFirstUserTable, {tablet}, std::move(range)});
  }

  sim::Simulator simulator_{1, sim::Topology(1, 1, 1)};
  Occupancy occupancy_;
};

TEST_F(Occupied, TakeoverLastsUntilTheLastRowIsServed) {
  Serve(0s, 1, 10, {"", ""});
  At(5s, lock::SessionEnded{1, {1}});
  At(6s, lock::SessionEnded{1, {1}});  // From a replica that lags.
  Serve(7s, 2, 10, {"m", ""});
  EXPECT_EQ(occupancy_.longest_takeover(), 2s);
  Serve(8s, 3, 11, {"", "m"});
  EXPECT_EQ(occupancy_.longest_takeover(), 3s);
}

TEST_F(Occupied, MergedRowsAreVacantFromTheFirstStop) {
  Serve(0s, 1, 10, {"", ""});
  At(1s, client::TabletSplit{{1}, client::kFirstUserTable, {10}, {11}, "m"});
  At(2s, client::TabletStopped{{1}, client::kFirstUserTable, {11}});
  At(3s, client::TabletStopped{{1}, client::kFirstUserTable, {10}});
  Serve(4s, 2, 10, {"", ""});
  EXPECT_EQ(occupancy_.longest_vacancy(), 2s);
  EXPECT_EQ(occupancy_.longest_takeover(), 0s);
}

TEST_F(Occupied, IdleServersCountTowardsTheMeanLoad) {
  At(0s, client::TableCreated{client::kFirstUserTable, "t"});
  Serve(0s, 1, 10, {"", "m"});
  Serve(0s, 2, 11, {"m", ""});
  occupancy_.CountLoadFrom(Time(1s));
  occupancy_.Finish({.row = "t/z", .end = 0s, .outcome = history::Outcome::kOk});
  for (const char* row : {"t/a", "t/b", "t/b", "t/m"})
    occupancy_.Finish({.row = row, .end = 2s, .outcome = history::Outcome::kOk});
  EXPECT_DOUBLE_EQ(occupancy_.Imbalance(4), 3);
}

}  // namespace
}  // namespace tabletop::runner
