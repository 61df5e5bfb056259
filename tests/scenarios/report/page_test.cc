#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "engine/console/text.h"
#include "nodes/client/events.h"
#include "scenarios/checks/check.h"
#include "scenarios/history/verdict.h"
#include "scenarios/report/page/clues.h"
#include "scenarios/report/page/plotter.h"
#include "scenarios/report/page/reporter.h"
#include "scenarios/report/page/row_sample.h"
#include "scenarios/report/page/tracker.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::page {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

TEST(Printable, SpellsOutAllThatCouldCommandATerminal) {
  EXPECT_EQ(Printable("a\x1b[2J\r\x7f\n"), "a\\x1b[2J\\x0d\\x7f\n");
  EXPECT_EQ(Printable("\xc2\x9b \x9b \xe2\x80\xae"), R"(\xc2\x9b \x9b \xe2\x80\xae)");
  EXPECT_EQ(Printable("\xc0\x9b \xed\xa0\x80 \xe2\x82"), R"(\xc0\x9b \xed\xa0\x80 \xe2\x82)");
  EXPECT_EQ(Printable("naïve € 日本 🙂"), "naïve € 日本 🙂");
}

TEST(Tracker, StaysWithinItsBudgetAndIsExactAtMultiplesOfItsGrain) {
  constexpr Duration kStep = 7ms;
  Tracker<int, int64_t> tracker(4 * kKiB);
  for (int64_t step = 0; step < 3000; ++step) tracker.Open(Time(step * kStep), 0, step);
  const Track<int64_t> track = tracker.Finish(Time(3000 * kStep));

  EXPECT_LE(Describe(track.spans).size(), 4 * kKiB + track.spans.size() + 1);
  ASSERT_GT(track.spans.size(), 20);
  for (size_t at = 0; at < track.spans.size(); ++at) EXPECT_EQ(track.spans[at].state, at * track.grain / kStep);
}

TEST(Plotter, KeepsTotalsAndPeaksHoweverLongTheRun) {
  Plotter plotter;
  plotter.Hold(Plotter::Gauge::kUnservedRows, Time(5s), Time(5001ms), 40);
  for (int64_t day = 0; day < 300; ++day) {
    const history::Operation read{.start = day * 24h, .end = day * 24h + 3ms, .outcome = history::Outcome::kOk};
    plotter.Begin(read);
    plotter.Finish(read);
  }
  const Plots plots = plotter.Conclude(Time(300 * 24h));

  const std::vector<int64_t>& ok = plots.columns.at("ok");
  EXPECT_LE(ok.size(), 4096);
  EXPECT_EQ(std::accumulate(ok.begin(), ok.end(), int64_t{0}), 300);
  EXPECT_EQ(plots.columns.at("unserved").front(), 40);
  EXPECT_NEAR(plots.columns.at("p50").front(), 3000, 150);
}

TEST(RowSample, CountsFewRowsExactlyAndManyRoughly) {
  for (const int rows : {1000, 30'000}) {
    RowSample sample;
    for (int row = 0; row < rows; ++row) sample.Add(fmt::format("t/{}", row % 10 * 1'000'000 + 1'000'000 + row));
    EXPECT_NEAR(sample.Count("t", {"2", "5"}), rows * 0.3, rows == 1000 ? 0 : rows * 0.02);
    EXPECT_EQ(sample.Count("u", {}), 0);
  }
}

TEST(Clues, NameTheObjectsOfAnyDetail) {
  const auto names = [](std::string_view detail) { return FindClues(detail).names; };
  EXPECT_THAT(names("at 1.500s, machine-1:lock ended session 7, while machine-4:master had 1s of its lease left"),
              ElementsAre("session 7", "machine-1:lock", "machine-4:master"));
  EXPECT_THAT(names(R"(rows ["", end) of table "t" need the file /sstables/9b/2-0, which does not exist)"),
              ElementsAre(R"(rows ["", end) of table "t")", "/sstables/9b/2-0"));
  EXPECT_THAT(names("chunk 36, of /f, should have 3 copies"), ElementsAre("chunk 36", "/f"));
  EXPECT_THAT(names("the moon is made of cheese"), IsEmpty());
}

TEST(Clues, FindTheOperationsOfAViolation) {
  const std::string row = "t/\"\\\xff";
  const auto operation = [&](int64_t client, history::Kind kind, const char* value, Duration start) {
    return history::Operation{.client = client,
                              .kind = kind,
                              .row = row,
                              .value = value,
                              .start = start,
                              .end = start + 1ms,
                              .outcome = history::Outcome::kOk};
  };
  const Clues clues = FindClues(history::CheckHistory({operation(1, history::Kind::kWrite, "a [1s, 2s]", 61s + 1ns),
                                                       operation(2, history::Kind::kWrite, "b", 62s),
                                                       operation(3, history::Kind::kRead, "a [1s, 2s]", 63s)})
                                    .Explain());
  EXPECT_THAT(clues.operations,
              ElementsAre(OperationId{61s + 1ns, 1, row}, OperationId{62s, 2, row}, OperationId{63s, 3, row}));
  EXPECT_EQ(clues.culprit, clues.operations.back());
  EXPECT_EQ(clues.at, Time(63s + 1ms));
  EXPECT_TRUE(clues.row->Matches(row));
}

struct Reported {
  runner::Result result;
  Data data;
};

spec::Scenario LosingAServer() {
  return spec::Parse(R"(duration = "3s"
                        cluster = {racks = [[2], [2], [2]]}
                        settings = {session_lease = "1s"}
                        workload = [{kind = "register", clients = 4, rate = 60, rows = 10, tablets = 1}]
                        fault = [{kind = "power-loss", target = "role:busiest-tablet", at = "500ms"}])",
                     "small.toml")
      .value();
}

Reported Report(const spec::Scenario& scenario) {
  Reporter reporter(scenario);
  runner::Options options;
  reporter.Watch(options);
  const runner::Result result = runner::Run(scenario, options);
  return {result, reporter.Conclude(result, "")};
}

const Reported& ReportOfALostServer() {
  static const Reported reported = Report(LosingAServer());
  return reported;
}

TEST(Reporter, ChangesNothingInEitherRun) {
  EXPECT_EQ(Describe(ReportOfALostServer().result), Describe(runner::Run(LosingAServer())));
  EXPECT_TRUE(ReportOfALostServer().data.summary.repeated);
}

TEST(Reporter, PhasesOfAnOutageAddUpToTheTimeWithNoServer) {
  const auto& [result, data] = ReportOfALostServer();
  const auto recovery = std::ranges::find(data.recoveries, "user", &Recovery::level);
  ASSERT_NE(recovery, data.recoveries.end());
  const std::vector<Time>& marks = recovery->marks;
  ASSERT_EQ(marks.size(), 6);
  EXPECT_EQ(marks[0], data.floor.faults.spans.at(0).from);
  EXPECT_EQ(std::ranges::adjacent_find(marks, std::greater_equal()), marks.end()) << Describe(marks);
  EXPECT_EQ(marks[4] - marks[0], result.vacancy);
  EXPECT_EQ(marks[4] - marks[1], result.takeover);
  EXPECT_EQ(std::ranges::max(data.plots.columns.at("unserved")), 10);
}

TEST(Reporter, ChunksAreShortOfCopiesOnlyUntilRepaired) {
  const Data& data = ReportOfALostServer().data;
  ASSERT_THAT(data.weak_chunks.spans, Not(IsEmpty()));
  EXPECT_EQ(data.weak_chunks.spans.front().from, data.floor.faults.spans.at(0).from);
  EXPECT_THAT(data.chunk_counts.spans.back().state.by_copies, ElementsAre(0, 0, 0, ::testing::Gt(0)));
}

TEST(Reporter, FollowsAWriteDownTheChainOfReplicasAndBack) {
  const std::vector<Operation>& operations = ReportOfALostServer().data.operations;
  const auto write =
      std::ranges::find_if(operations, [](const Operation& it) { return it.reasons[0] == "a typical write"; });
  ASSERT_NE(write, operations.end());
  std::vector<std::string> path;
  for (const Message& message : write->messages) {
    if (message.sent > write->end || message.tie == "client" || message.tie == "turn") continue;
    if (message.method != "tablet.Mutate" && message.method != "files.AppendToChunk") continue;
    path.push_back(fmt::format("{} {}", message.tie, message.to.substr(message.to.find(':') + 1)));
    if (message.kind == "request")
      EXPECT_THAT(message.fields, HasSubstr(write->value.substr(1, write->value.size() - 2)));
  }
  EXPECT_THAT(path, ElementsAre("row tablet-server", "mutation chunkserver", "mutation chunkserver",
                                "mutation chunkserver", "call chunkserver", "call chunkserver", "call tablet-server",
                                fmt::format("call client-{}", write->client)));
}

class NoRecoveries : public checks::Check {
 public:
  using Check::Check;

  void OnEvent(Time /*now*/, const sim::Process& /*process*/, const Event& event) override {
    const auto* serving = event.As<client::TabletServing>();
    if (serving != nullptr && serving->recovered && serving->table >= client::kFirstUserTable) {
      Fail("tablet {} needed its log", serving->tablet.value);
    }
  }
};

TEST(Reporter, GathersEvidenceForACheckThatItHasNeverHeardOf) {
  checks::Kinds().push_back({"no-recoveries", checks::New<NoRecoveries>});
  const Data data = Report(LosingAServer()).data;
  checks::Kinds().pop_back();

  ASSERT_EQ(data.evidence.size(), 1);
  const Evidence& evidence = data.evidence.front();
  EXPECT_THAT(evidence.subjects, ElementsAre(HasSubstr("tablet ")));
  ASSERT_EQ(evidence.suspects.size(), 1);
  EXPECT_EQ(evidence.suspects[0].fault.state.kind, "power-loss");
  EXPECT_EQ(evidence.suspects[0].role, "served the tablet");
  for (const char* event : {"process.ended", "lock.session-ended", "master.log-fenced", "tablet.recovery-started"}) {
    EXPECT_THAT(evidence.chain, Contains(Field(&Happening::event, event)));
  }
  EXPECT_EQ(std::ranges::count(evidence.chain, "lock.session-ended", &Happening::event), 1);
}

}  // namespace
}  // namespace tabletop::page
