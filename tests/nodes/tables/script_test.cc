#include "nodes/client/script_scanner.h"
#include "nodes/tablet/scripts.h"
#include "tests/nodes/tables/support.h"

namespace tabletop::test {
namespace {

using client::RunScriptRequest;
using client::ScriptScanner;
using script::Number;

// Runs it to its end or its first error, with `between` after each step.
absl::Status RunOut(
    User& user, ScriptScanner& scanner, std::vector<Row>& given, const std::function<void()>& between = [] {}) {
  while (!scanner.done()) {
    ASSIGN_OR_RETURN(std::vector<Row> rows, Await(user.process, scanner.Next(user.Deadline())));
    std::ranges::move(rows, std::back_inserter(given));
    between();
  }
  return absl::OkStatus();
}

absl::StatusOr<script::Summary> Summarise(User& user, client::ScriptQuery query) {
  ScriptScanner scanner(user.client, std::move(query));
  std::vector<Row> given;
  RETURN_IF_ERROR(RunOut(user, scanner, given));
  return scanner.summary();
}

roles::Settings ShortSteps() {
  roles::Settings settings;
  settings.client.scan_batch_rows = 2;
  return settings;
}

TEST(ScriptScanner, CountsEachRowOnceWhileRepliesAreLostTabletsSplitAndServersDie) {
  roles::Settings settings = ShortSteps();
  settings.tablet.tablet_split_size = 16 * kKiB;
  settings.tablet.memtable_size = 4 * kKiB;
  Cluster cluster(settings);
  ASSERT_OK(cluster.Create());
  PutAll(cluster, KeysOf(0, 300));
  const EventLog<client::TabletSplit> splits(cluster.simulator());
  Tap<RunScriptRequest> steps(cluster);
  steps.on_request = [](sim::Transit& transit) { transit.repeat_after = 1ms; };
  steps.on_reply = [replies = 0](sim::Transit& transit) mutable { transit.dropped = ++replies % 4 < 2; };

  ScriptScanner scanner(cluster.client(),
                        {kT, {"count('rows') sum('n', row.key:sub(4)) if row.key:find('7$') then keep() end"}});
  std::vector<Row> given;
  int taken = 0;
  ASSERT_OK(RunOut(cluster.user(), scanner, given, [&] {
    if (++taken % 4 == 0) cluster.simulator().FindProcess(steps.server)->Kill("for the test");
    if (taken == 2) PutAll(cluster, KeysOf(0, 300), 1000);
  }));
  EXPECT_EQ(scanner.summary().Total("rows"), Number(300));
  EXPECT_EQ(scanner.summary().Total("n"), Number(299 * 150));
  EXPECT_EQ(KeysIn(given), KeysOf(7, 300, 10));
  EXPECT_GT(splits.entries().size(), 0);
}

TEST(ScriptScanner, SummaryMovesUnderAHundredthOfTheBytesOfAScan) {
  Cluster cluster;
  ASSERT_OK(cluster.Create(kT, {KeyOf(1000)}));
  PutAll(cluster, KeysOf(0, 3000), 100);
  const auto count_into = [](size_t& bytes) {
    return [&bytes](sim::Transit& transit) { bytes += transit.bytes.size(); };
  };
  size_t script_bytes = 0;
  size_t scan_bytes = 0;
  Tap<RunScriptRequest> steps(cluster);
  steps.on_request = steps.on_reply = count_into(script_bytes);
  EXPECT_EQ(Summarise(cluster.user(), {kT, {"sum('bytes', #row:get('f:'))"}})->Total("bytes"), Number(300'000));
  Tap<client::ScanRequest> scans(cluster);
  scans.on_request = scans.on_reply = count_into(scan_bytes);
  EXPECT_EQ(cluster.Keys().size(), 3000);
  EXPECT_LT(100 * script_bytes, scan_bytes);
}

TEST(ScriptScanner, GivesTheRowsBeforeTheOneThatFails) {
  Cluster cluster(ShortSteps());
  ASSERT_OK(cluster.Create());
  PutAll(cluster, KeysOf(0, 50));
  ScriptScanner scanner(cluster.client(), {kT, {"keep()\nwhile row.key == 'row000027' do end", 10'000}, {KeyOf(3)}});
  std::vector<Row> given;
  EXPECT_EQ(RunOut(cluster.user(), scanner, given),
            absl::OutOfRangeError(
                R"(line 2, on row "row000027": the script passed its limit of 10000 instructions for one row)"));
  EXPECT_EQ(KeysIn(given), KeysOf(3, 27));
}

TEST(ScriptScanner, SeesOnlyTheFamiliesThatItsCallerMayRead) {
  Cluster cluster;
  ASSERT_OK(cluster.CreateAs(
      {.families = {{.name = kF}, {.name = "secret"}}, .access = {{"secret", {client::AccessList::Only({"ann"})}}}}));
  User& ann = cluster.AddUser("ann");
  User& bob = cluster.AddUser("bob");
  ASSERT_OK(ann.Write(kT, Writing("a", "v")));
  ASSERT_OK(ann.Write(kT, Writing("a", "hidden", "secret")));
  const script::Script peek{"sum('seen', #(row:get('secret:') or '')) for _ in row:cells() do count('cells') end"};

  EXPECT_EQ(Summarise(ann, {kT, peek})->Total("seen"), Number(6));
  EXPECT_CODE(kPermissionDenied, Summarise(bob, {kT, peek}));
  EXPECT_CODE(kPermissionDenied, Summarise(bob, {kT, peek, {}, {.families = {"secret"}}}));
  ASSERT_OK_AND_ASSIGN(const script::Summary open, Summarise(bob, {kT, peek, {}, {.families = {kF}}}));
  EXPECT_EQ(open.Total("seen"), Number(0));
  EXPECT_EQ(open.Total("cells"), Number(1));

  const absl::Status plain =
      Await(bob.process, bob.client.ReadRow(kT, "a", {.families = {"secre"}}, bob.Deadline())).status();
  EXPECT_EQ(Summarise(bob, {kT, {"row:get('secre:')"}, {}, {.families = {kF}}}).status(),
            absl::InvalidArgumentError(R"(line 1, on row "a": )" + std::string(MessageOf(plain))));
}

TEST(ScriptScanner, TakesWideRowsWholeAndRefusesThosePastItsLimit) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  const auto widen = [&](const std::string& row, int cells, ByteCount size) {
    RowChange change{row};
    for (int cell = 0; cell < cells; ++cell) {
      change.mutations.emplace_back(SetCell{kF, KeyOf(cell), 1, std::string(size, 'x')});
    }
    return cluster.Mutate(std::move(change));
  };
  ASSERT_OK(widen("a", 10, kMiB));
  const script::Script cells{"local n = 0 for _ in row:cells() do n = n + 1 end sum('squared', n * n)"};
  EXPECT_EQ(Summarise(cluster.user(), {kT, cells})->Total("squared"), Number(100));
  ASSERT_OK(widen("b", 1, script::kMaxInputSize + 1));
  EXPECT_THAT(Summarise(cluster.user(), {kT, cells}).status().ToString(),
              testing::HasSubstr(R"(row "b" has more than the 32MiB)"));
}

TEST(ScriptScanner, ManyAtOnceTakeTurns) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  PutAll(cluster, KeysOf(0, 100), 1000);
  RunIn(cluster.process(), [&](Env& env) -> Task<> {
    std::deque<ScriptScanner> scanners;
    std::vector<absl::StatusOr<std::vector<Row>>> results(3 * tablet::Scripts::kMostSteps);
    Scope running(env);
    for (auto& result : results) {
      scanners.emplace_back(cluster.client(), client::ScriptQuery{kT, {"count('rows')"}});
      running.Spawn(Into(result, scanners.back().Next(cluster.Deadline())));
    }
    co_await running.Join();
    for (const ScriptScanner& scanner : scanners) EXPECT_EQ(scanner.summary().Total("rows"), Number(100));
  });
}

TEST(ScriptScanner, DoesNotGoOnIntoATableThatHasTakenItsName) {
  Cluster cluster(ShortSteps());
  ASSERT_OK(cluster.Create());
  PutAll(cluster, KeysOf(0, 50));
  ScriptScanner scanner(cluster.client(), {kT, {"count('rows')"}});
  ASSERT_OK(Await(cluster.process(), scanner.Next(cluster.Deadline())));
  ASSERT_OK(cluster.Drop());
  ASSERT_OK(cluster.Create());
  EXPECT_CODE(kNotFound, Await(cluster.process(), scanner.Next(cluster.Deadline())));
}

}  // namespace
}  // namespace tabletop::test
