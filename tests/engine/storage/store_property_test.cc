// Stores against a sorted map, under any order of changes, reads, schema changes, flushes, compactions, splits, joins
// and restarts.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>
#include <rapidcheck/state.h>

#include <list>
#include <ostream>

#include "faults/switchboard/switchboard.h"
#include "tests/engine/storage/draw.h"
#include "tests/engine/storage/reference_table.h"
#include "tests/engine/storage/rig.h"

namespace tabletop::storage {
namespace {

// RapidCheck chooses and shrinks the commands. Drawing each one's details from a single seed is many times quicker.
Random DrawRandom() { return Random(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()))); }

void AssertSameRows(const std::vector<Row>& read, const std::vector<Row>& expected) {
  if (read != expected) RC_ASSERT(Describe(read) == Describe(expected));
}

// Describe does not say which alternative a variant holds.
std::string KindsOf(const std::optional<Filter>& filter) {
  if (!filter) return "";
  std::string kinds = " " + std::to_string(filter->kind.index());
  const auto add_members = [&](const auto& part) {
    if constexpr (requires { part.members; }) {
      kinds += " (";
      for (const Filter& member : part.members) kinds += KindsOf(member);
      kinds += " )";
    }
  };
  std::visit(add_members, filter->kind);
  return kinds;
}

struct Query {
  explicit Query(Random& random)
      : rows(DrawRowSet(random)),
        options(DrawOptions(random)),
        order(random.Chance(0.5) ? Order::kAscending : Order::kDescending),
        row_limit(random.Chance(0.3) ? random.Between(1, 3) : 0),
        byte_limit(random.Pick(std::array<ByteCount, 3>{1, 100, kMiB})) {}

  std::vector<Row> Expected(const ReferenceTable& reference, const KeyRange& range = {}) const {
    std::vector<Row> found = reference.Scan(rows, options);
    std::erase_if(found, [&](const Row& row) { return !range.Contains(row.key); });
    if (order == Order::kDescending) std::ranges::reverse(found);
    if (row_limit != 0 && found.size() > row_limit) found.resize(row_limit);
    return found;
  }

  RowSet rows;
  ReadOptions options;
  Order order;
  uint64_t row_limit;
  ByteCount byte_limit;
  TT_FIELDS(rows, options, order, row_limit, byte_limit);
};

struct Tablet {
  std::optional<Store> store;
  std::optional<Merge> flush;
  std::optional<Merge> compaction;
  size_t flush_point = 0;  // In the log: where it was when the flush was planned,
  size_t redo_point = 0;   // and when the last flush that is installed was.
};

// A table's tablets and their log.
struct Table {
  Table(const Settings& settings, const Schema& schema) : rig(settings) {
    rig.schema = schema;
    tablets.emplace_back().store.emplace(rig.NewStore());
  }

  Tablet& TabletOf(std::string_view row) {
    return *std::ranges::find_if(tablets, [&](const Tablet& tablet) { return tablet.store->range().Contains(row); });
  }

  Store Reopen(std::vector<SstableRef> sstables, KeyRange range, Timestamp horizon) {
    Store store = rig.NewStore(std::move(sstables), std::move(range));
    store.AdvanceHorizon(horizon);
    return store;
  }

  void Finish(Tablet& tablet, std::optional<Merge>& merge) {
    tablet.store->Install(*merge, rig.Write(*merge).value());
    merge.reset();
  }

  // Leaves nothing that has been deleted or collected, in the files or in the log.
  void Purge() {
    log.clear();
    for (Tablet& tablet : tablets) {
      rig.Flush(*tablet.store);
      rig.Compact(*tablet.store, Compaction::kMajor);
      tablet.flush.reset();
      tablet.compaction.reset();
      tablet.redo_point = 0;
    }
  }

  Rig rig;
  std::list<Tablet> tablets;
  std::vector<RowEdit> log;
  int wrong_slow_scans = 0;
  Scope slow_scans{rig.env()};
};

using Command = rc::state::Command<ReferenceTable, Table>;

struct ChangeRow : Command {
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
    out << ';' << KindsOf(change.predicate);
  }

  Random random = DrawRandom();
  RowChange change = DrawChange(random);
};

struct ScanRows : Command {
  void run(const ReferenceTable& reference, Table& table) const override {
    for (const Tablet& tablet : table.tablets) {
      RowStream stream = tablet.store->Read(query.rows, query.options, query.order, query.row_limit).value();
      AssertSameRows(table.rig.Await(table.rig.Drain(stream, query.byte_limit)).value(),
                     query.Expected(reference, tablet.store->range()));
    }
  }
  void show(std::ostream& out) const override { out << "Scan " << Describe(query) << KindsOf(query.options.filter); }

  Random random = DrawRandom();
  Query query{random};
};

struct AdvanceTime : Command {
  void apply(ReferenceTable& reference) const override { reference.AdvanceHorizon(horizon); }
  void run(const ReferenceTable&, Table& table) const override {
    for (Tablet& tablet : table.tablets) tablet.store->AdvanceHorizon(horizon);
  }
  void show(std::ostream& out) const override { out << "Horizon " << horizon; }

  Random random = DrawRandom();
  Timestamp horizon = DrawHorizon(random);
};

struct AlterSchema : Command {
  enum class Kind : uint8_t { kTighten, kAnyRule, kRegroup, kRecreate };

  Schema Altered(Schema schema) const {
    Family family = schema.families[family_index];
    if (kind == Kind::kTighten) family.rule = Rule::Union({family.rule, rule});
    if (kind == Kind::kAnyRule || kind == Kind::kRecreate) family.rule = rule;
    if (kind == Kind::kRegroup) family.group = group.name, schema.groups[1] = group;
    if (kind == Kind::kRecreate) {
      schema.Drop(family.name);
      family.id = schema.NextFamilyId();
      schema.families.insert(schema.families.begin() + family_index, family);
    }
    schema.families[family_index] = family;
    return schema;
  }

  void apply(ReferenceTable& reference) const override { reference.SetSchema(Altered(reference.schema())); }
  void run(const ReferenceTable& before, Table& table) const override {
    if (kind == Kind::kAnyRule) table.Purge();  // As the manual advises before a rule is loosened.
    table.rig.schema = Altered(before.schema());
    for (Tablet& tablet : table.tablets) tablet.store->SetSchema(table.rig.schema);
  }
  void show(std::ostream& out) const override {
    out << "Alter " << Describe(kind) << ' ' << family_index << Describe(rule) << Describe(group);
  }

  Random random = DrawRandom();
  Kind kind = random.Pick(std::array{Kind::kTighten, Kind::kTighten, Kind::kAnyRule, Kind::kRegroup, Kind::kRecreate});
  size_t family_index = random.Pick(std::array{0, 0, 0, 1, 2, 3, 4, 5});
  Rule rule = DrawRule(random);
  LocalityGroup group = DrawGroup(random, "x");
};

// Does something to the tablet that holds a row. The row must then read as it did.
template <void Action(const ReferenceTable&, Table&, Tablet&, Random&)>
struct OnTablet : Command {
  void run(const ReferenceTable& reference, Table& table) const override {
    Random details = random;
    Action(reference, table, table.TabletOf(row), details);
    const std::vector<Row> expected = reference.Scan({{row}}, options);
    const Row read = table.rig.Await(table.TabletOf(row).store->ReadRow(row, options)).value();
    AssertSameRows({read}, expected.empty() ? std::vector{Row{row}} : expected);
  }
  void show(std::ostream& out) const override {
    Command::show(out);
    out << ' ' << Quote(row) << Describe(options) << KindsOf(options.filter);
  }

  Random random = DrawRandom();
  std::string row = DrawRow(random);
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
    tablet.compaction = tablet.store->PlanCompaction(random.Chance(0.2) ? Compaction::kMajor : Compaction::kMerging);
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
  table.tablets.push_back(
      {.store = table.Reopen(sstables, range, left.store->horizon()), .redo_point = table.log.size()});
  table.tablets.remove_if([&](const Tablet& tablet) { return &tablet == &left || &tablet == &right; });
}

// Loses all that is in memory, and replays the log under today's schema, perhaps from earlier than it must.
void RestartTablet(const ReferenceTable&, Table& table, Tablet& tablet, Random& random) {
  std::vector<SstableRef> sstables;
  for (const SstableRef& ref : tablet.store->sstables()) {
    sstables.push_back(table.rig.Open(ref.name, ref.range).value());
  }
  tablet.store.emplace(table.Reopen(sstables, tablet.store->range(), tablet.store->horizon()));
  tablet.flush.reset();
  tablet.compaction.reset();
  const size_t first = random.Chance(0.5) ? tablet.redo_point : random.Below(tablet.redo_point + 1);
  for (size_t index = first; index < table.log.size(); ++index) tablet.store->Apply(table.log[index]);
}

Task<> ScanSlowly(Table& table, RowStream stream, ByteCount byte_limit, Duration pause, std::vector<Row> expected) {
  const absl::StatusOr<std::vector<Row>> rows = co_await table.rig.Drain(stream, byte_limit, pause);
  table.wrong_slow_scans += !rows.ok() || *rows != expected;
}

// Leaves a scan waiting for a block, or between its batches, while later commands run.
void StartSlowScan(const ReferenceTable& reference, Table& table, Tablet& tablet, Random& random) {
  const Query query(random);
  const Duration usual = std::exchange(table.rig.read_latency, random.Between(1ms, 50ms));
  table.slow_scans.Spawn(
      ScanSlowly(table, tablet.store->Read(query.rows, query.options, query.order, query.row_limit).value(),
                 query.byte_limit, random.Between(1us, 2ms), query.Expected(reference, tablet.store->range())));
  table.rig.read_latency = usual;
}

Settings DrawSettings(Random& random) {
  Settings settings;
  settings.Randomize(random);
  return settings;
}

const std::map<std::string, double> kNudges{{"storage.merge-in-small-steps", 0.3},
                                            {"storage.scan-stops-early", 0.1},
                                            {"storage.scan-starts-with-one-block", 0.5}};

void StoresMatchTheReference(const std::string& bug) {
  Random random = DrawRandom();
  const faults::Switchboard switchboard(random.Next(), bug, kNudges);
  ReferenceTable reference(DrawSchema(random));
  Table table(DrawSettings(random), reference.schema());
  using Flush = OnTablet<StepFlush>;
  using Compact = OnTablet<StepCompaction>;
  const auto next =
      rc::state::gen::execOneOfWithArgs<ChangeRow, ChangeRow, ChangeRow, ChangeRow, ChangeRow, ChangeRow, ChangeRow,
                                        ChangeRow, ScanRows, ScanRows, AdvanceTime, AlterSchema, Flush, Flush, Flush,
                                        Compact, Compact, Compact, OnTablet<FreezeMemtable>, OnTablet<SplitTablet>,
                                        OnTablet<JoinTablets>, OnTablet<RestartTablet>, OnTablet<StartSlowScan>>();
  const auto commands = *rc::gen::scale(2, rc::state::gen::commands(reference, next));
  rc::state::runAll(commands, reference, table);
  rc::state::applyAll(commands, reference);

  for (const Tablet& tablet : table.tablets) {
    AssertSameRows(table.rig.Scan(*tablet.store).value(), reference.Scan(RowSet::Of(tablet.store->range()), {}));
  }
  table.rig.Await(table.slow_scans.Join());
  RC_ASSERT(table.wrong_slow_scans == 0);
}

TEST(StoreProperty, MatchesASortedMap) {
  EXPECT_TRUE(rc::check([] { StoresMatchTheReference(""); }));
}

// Many filters, on rows that are fuller than the commands above leave them, and that lie in several layers.
TEST(StoreProperty, FiltersMatchANaiveEvaluator) {
  EXPECT_TRUE(rc::check([] {
    Random random = DrawRandom();
    const faults::Switchboard switchboard(random.Next(), "", kNudges);
    ReferenceTable reference(DrawSchema(random));
    Table table(DrawSettings(random), reference.schema());
    Store& store = *table.tablets.front().store;
    for (int round = 0; round < 24; ++round) {
      const RowChange change = DrawChange(random);
      RC_ASSERT(table.rig.Change(store, change).ok() == reference.Apply(change).has_value());
      if (random.Chance(0.1)) table.rig.Flush(store);
    }
    for (int round = 0; round < 16; ++round) {
      Query query(random);
      query.options.filter = DrawFilter(random);
      RowStream stream = store.Read(query.rows, query.options, query.order, query.row_limit).value();
      AssertSameRows(table.rig.Await(table.rig.Drain(stream, query.byte_limit)).value(), query.Expected(reference));
    }
  }));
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
