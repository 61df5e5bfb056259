// Stores against a sorted map, under any order of changes, reads, flushes, compactions, splits, joins and restarts.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>
#include <rapidcheck/state.h>

#include <list>
#include <ostream>

#include "faults/switchboard/switchboard.h"
#include "tests/engine/storage/reference_table.h"

namespace tabletop::storage {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

// Few rows, columns and timestamps, so that changes meet.
const std::vector<std::string> kRows{"a", "a", "a", "a", "a\0"s, "ab", "b", "b", "\xff"};
const std::vector<std::string> kFamilies{"all", "one", "two", "two"};
const std::vector<std::string> kQualifiers{"", "", "", "q"};

// RapidCheck chooses and shrinks the commands. Drawing each one's details from a single seed is many times quicker.
Random DrawRandom() { return Random(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()))); }

std::string DrawValue(Random& random) {
  const std::vector<std::string> values{"", "x", EncodeCounter(7), std::string(300, 'v')};
  return random.Chance(0.5) ? random.Pick(values) : EncodeCounter(random.Between(0, 1000));
}

Mutation DrawMutation(Random& random) {
  const std::string& family = random.Pick(kFamilies);
  const std::string& qualifier = random.Pick(kQualifiers);
  const Timestamp time = random.Between(0, 5);
  const Timestamp end = random.Chance(0.3) ? 0 : time + random.Between(1, 3);
  const uint64_t kind = random.Below(32);
  if (kind < 18) return SetCell{family, qualifier, kind < 2 ? kServerTime : time, DrawValue(random)};
  if (kind < 26) return DeleteCells{family, qualifier, {time, end}};
  if (kind < 28) return Increment{family, qualifier, time - 2};
  if (kind < 30) return Append{family, qualifier, DrawValue(random)};
  return kind == 30 ? Mutation(DeleteFamily{family}) : DeleteRow{};
}

std::vector<Mutation> DrawMutations(Random& random, int64_t least) {
  std::vector<Mutation> mutations(random.Between(least, 5));
  for (Mutation& mutation : mutations) mutation = DrawMutation(random);
  return mutations;
}

ReadOptions DrawOptions(Random& random) {
  ReadOptions options{.max_versions = static_cast<uint32_t>(random.Below(3))};
  while (random.Chance(0.4)) options.families.push_back(random.Pick(kFamilies));
  return options;
}

struct Tablet {
  std::optional<Store> store;
  std::optional<Merge> flush;
  std::optional<Merge> compaction;
  size_t flush_point = 0;  // In the log: where it was when the flush was planned,
  size_t redo_point = 0;   // and when the last flush that is installed was.
};

// A table's tablets and their log.
struct Table {
  explicit Table(const Settings& settings) : rig(settings) { tablets.emplace_back().store.emplace(rig.NewStore()); }

  Tablet& TabletOf(std::string_view row) {
    return *std::ranges::find_if(tablets, [&](const Tablet& tablet) { return tablet.store->range().Contains(row); });
  }

  std::vector<Row> Scan(KeyRange range, const ReadOptions& options, size_t row_limit, ByteCount byte_limit) {
    std::vector<Row> rows;
    while (!range.empty()) {
      const Store& store = *TabletOf(range.start).store;
      const ScanResult result = rig.Await(store.Scan(range, options, row_limit, byte_limit)).value();
      RC_ASSERT(row_limit == 0 || result.rows.size() <= row_limit);
      ByteCount bytes = 0;
      for (const Row& row : result.rows) {
        RC_ASSERT(byte_limit == 0 || bytes < byte_limit);
        bytes += row.Size();
      }
      rows.insert(rows.end(), result.rows.begin(), result.rows.end());
      if (!result.resume && store.range().end.empty()) break;
      RC_ASSERT(!result.resume || *result.resume > range.start);
      range.start = result.resume.value_or(store.range().end);
    }
    return rows;
  }

  void Finish(Tablet& tablet, std::optional<Merge>& merge) {
    tablet.store->Install(*merge, rig.Write(*merge).value());
    merge.reset();
  }

  Rig rig;
  std::list<Tablet> tablets;
  std::vector<RowEdit> log;
  int wrong_slow_scans = 0;
  Scope slow_scans{rig.env()};
};

using Command = rc::state::Command<ReferenceTable, Table>;

struct ChangeRow : Command {
  ChangeRow() {
    Random random = DrawRandom();
    change.row = random.Pick(kRows);
    change.mutations = DrawMutations(random, 1);
    if (random.Chance(0.8)) return;
    change.condition = {random.Pick(kFamilies)};
    if (random.Chance(0.5)) change.condition->equals = DrawValue(random);
    change.otherwise = DrawMutations(random, 0);
  }
  void apply(ReferenceTable& reference) const override { reference.Apply(change); }
  void run(const ReferenceTable& before, Table& table) const override {
    const std::optional<ChangeResult> expected = ReferenceTable(before).Apply(change);
    const auto resolution = table.rig.Change(*table.TabletOf(change.row).store, change);
    RC_ASSERT(resolution.ok() == expected.has_value());
    if (!expected) return;
    RC_ASSERT(Describe(resolution->result) == Describe(*expected));
    table.log.push_back(Decode<RowEdit>(Encode(resolution->edit)).value());
  }
  void show(std::ostream& out) const override {
    out << "Change " << Describe(change) << ", of kinds";
    for (const Mutation& mutation : change.mutations) out << ' ' << mutation.index();
  }

  RowChange change;
};

struct ScanRows : Command {
  void run(const ReferenceTable& reference, Table& table) const override {
    RC_ASSERT(Describe(table.Scan(range, options, row_limit, byte_limit)) == Describe(reference.Scan(range, options)));
  }
  void show(std::ostream& out) const override {
    out << "Scan " << Describe(range) << Describe(options) << ' ' << row_limit << ' ' << byte_limit;
  }

  Random random = DrawRandom();
  KeyRange range{random.Chance(0.5) ? "" : random.Pick(kRows), random.Chance(0.5) ? "" : random.Pick(kRows)};
  ReadOptions options = DrawOptions(random);
  size_t row_limit = random.Below(3);
  ByteCount byte_limit = 100 * random.Below(3);
};

// Does something to the tablet that holds a row. The row must then read as it did.
template <void Action(const ReferenceTable&, Table&, Tablet&, Random&)>
struct OnTablet : Command {
  void run(const ReferenceTable& reference, Table& table) const override {
    Random details = random;
    Action(reference, table, table.TabletOf(row), details);
    const std::vector<Row> expected = reference.Scan(KeyRange::OfRow(row), options);
    const Row read = table.rig.Await(table.TabletOf(row).store->ReadRow(row, options)).value();
    RC_ASSERT(Describe(read) == Describe(expected.empty() ? Row{row} : expected[0]));
  }
  void show(std::ostream& out) const override {
    Command::show(out);
    out << ' ' << Quote(row) << Describe(options);
  }

  Random random = DrawRandom();
  std::string row = random.Pick(kRows);
  ReadOptions options = DrawOptions(random);
};

void FreezeMemtable(const ReferenceTable&, Table&, Tablet& tablet, Random&) { tablet.store->Freeze(); }

// Plans a flush, or finishes the one under way, or both.
void StepFlush(const ReferenceTable&, Table& table, Tablet& tablet, Random& random) {
  if (!tablet.flush) {
    tablet.store->Freeze();
    tablet.flush = tablet.store->PlanFlush();
    tablet.flush_point = table.log.size();
    if (random.Chance(0.3)) return;
  }
  table.Finish(tablet, tablet.flush);
  tablet.redo_point = tablet.flush_point;
}

void StepCompaction(const ReferenceTable&, Table& table, Tablet& tablet, Random& random) {
  if (!tablet.compaction) {
    tablet.compaction = tablet.store->PlanCompaction(random.Chance(0.1) ? Compaction::kMajor : Compaction::kMerging);
    if (!tablet.compaction || random.Chance(0.3)) return;
  }
  table.Finish(tablet, tablet.compaction);
}

void SplitTablet(const ReferenceTable&, Table& table, Tablet& tablet, Random&) {
  if (const std::optional<std::string> key = tablet.store->SplitKey()) {
    table.tablets.push_back({.store = tablet.store->Split(*key), .redo_point = tablet.redo_point});
  }
}

// Flushes a tablet and its right neighbour, and makes one of their SSTables. They may share files, for different rows.
void JoinTablets(const ReferenceTable&, Table& table, Tablet& left, Random&) {
  if (left.store->range().end.empty()) return;
  Tablet& right = table.TabletOf(left.store->range().end);
  std::vector<SstableRef> sstables;
  for (Tablet* half : {&left, &right}) {
    table.rig.Flush(*half->store);
    std::ranges::copy(half->store->sstables(), std::back_inserter(sstables));
  }
  const KeyRange range{left.store->range().start, right.store->range().end};
  table.tablets.push_back({.store = table.rig.NewStore(sstables, range), .redo_point = table.log.size()});
  table.tablets.remove_if([&](const Tablet& tablet) { return &tablet == &left || &tablet == &right; });
}

// Loses all that is in memory, and replays the log, perhaps from earlier than it must.
void RestartTablet(const ReferenceTable&, Table& table, Tablet& tablet, Random& random) {
  std::vector<SstableRef> sstables;
  for (const SstableRef& ref : tablet.store->sstables()) {
    sstables.push_back(table.rig.Open(ref.name, ref.range).value());
  }
  tablet.store.emplace(table.rig.NewStore(sstables, tablet.store->range()));
  tablet.flush.reset();
  tablet.compaction.reset();
  const size_t first = random.Chance(0.5) ? tablet.redo_point : random.Below(tablet.redo_point + 1);
  for (size_t index = first; index < table.log.size(); ++index) tablet.store->Apply(table.log[index]);
}

Task<> ScanSlowly(Table& table, const Store& store, std::vector<Row> expected) {
  const absl::StatusOr<ScanResult> result = co_await store.Scan({}, {}, 0, 0);
  if (result.ok() && result->resume) std::erase_if(expected, [&](const Row& row) { return row.key >= result->resume; });
  table.wrong_slow_scans += !result.ok() || result->rows != expected;
}

// Leaves a scan waiting for a block while later commands run.
void StartSlowScan(const ReferenceTable& reference, Table& table, Tablet& tablet, Random& random) {
  const Duration usual = std::exchange(table.rig.read_latency, random.Between(1ms, 50ms));
  table.slow_scans.Spawn(ScanSlowly(table, *tablet.store, reference.Scan(tablet.store->range(), {})));
  table.rig.read_latency = usual;
}

void StoresMatchTheReference(const std::string& bug) {
  Random random = DrawRandom();
  Settings settings;
  settings.Randomize(random);
  const faults::Switchboard switchboard(random.Next(), bug,
                                        {{"storage.merge-in-small-steps", 0.3}, {"storage.scan-stops-early", 0.1}});
  Table table(settings);
  ReferenceTable reference;
  using Flush = OnTablet<StepFlush>;
  using Compact = OnTablet<StepCompaction>;
  const auto next =
      rc::state::gen::execOneOfWithArgs<ChangeRow, ChangeRow, ChangeRow, ChangeRow, ChangeRow, ChangeRow, ScanRows,
                                        Flush, Flush, Flush, Compact, Compact, OnTablet<FreezeMemtable>,
                                        OnTablet<SplitTablet>, OnTablet<JoinTablets>, OnTablet<RestartTablet>,
                                        OnTablet<StartSlowScan>>();
  const auto commands = *rc::gen::scale(2, rc::state::gen::commands(reference, next));
  rc::state::runAll(commands, reference, table);
  rc::state::applyAll(commands, reference);

  RC_ASSERT(Describe(table.Scan({}, {}, 0, 0)) == Describe(reference.Scan({}, {})));
  table.rig.Await(table.slow_scans.Join());
  RC_ASSERT(table.wrong_slow_scans == 0);
}

TEST(StoreProperty, MatchesASortedMap) {
  EXPECT_TRUE(rc::check([] { StoresMatchTheReference(""); }));
}

// Unlike rc::check, this neither shrinks nor prints the failure that it expects.
TEST(StoreProperty, CatchesAPartialCompactionThatDropsTombstones) {
  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestResult result = rc::detail::checkTestable(
      [] { StoresMatchTheReference("partial-compaction-drops-tombstone"); }, rc::detail::TestMetadata{},
      rc::detail::TestParams{.seed = 1, .maxSuccess = 1000, .disableShrinking = true}, silent);
  EXPECT_TRUE(result.is<rc::detail::FailureResult>());
}

}  // namespace
}  // namespace tabletop::storage
