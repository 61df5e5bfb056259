#include "scenarios/workloads/replicated.h"

#include <fmt/core.h>

#include <algorithm>

#include "nodes/client/admin.h"
#include "scenarios/workloads/actor.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

constexpr const char* kEvery = "every";
constexpr const char* kNewest = "newest";
constexpr const char* kThinned = "thinned";  // It has both a rule on versions and deletes of single versions.
constexpr const char* kCounts = "counts";
constexpr const char* kSums = "sums";

// Columns and timestamps are few, so that the sites' writes collide, and in no order of writing.
Mutation DrawMutation(Random& random, const std::string& value) {
  const std::string family = random.Pick(std::array{kEvery, kNewest, kThinned});
  const std::string column = random.Pick(std::array{"a", "b"});
  const Timestamp timestamp = random.Between(0, 5);
  const double dice = random.Fraction();
  if (dice < 0.5) return SetCell{family, column, timestamp, value};
  if (dice < 0.55) return SetCell{family, column, kServerTime, value};
  if (dice < 0.65) return Increment{kCounts, column, 1};
  if (dice < 0.7) return AddToCell{kSums, column, timestamp, 1};
  if (dice < 0.75) return DeleteFamily{family};
  if (dice < 0.85 || family == kNewest) return DeleteCells{family, column};
  return DeleteCells{family, column, {timestamp, timestamp + random.Between(1, 2)}};
}

}  // namespace

std::vector<Setting> Replicated::List() {
  std::vector<Setting> keys = Workload::List();
  std::erase_if(keys, [](const Setting& key) { return key.name == "preload"; });
  keys.push_back({"pair_at", Bounded{&pair_at, 0s, 365 * 24h}});
  keys.push_back({"retention", Bounded{&retention, 1s, 365 * 24h}});
  return keys;
}

void Replicated::Randomize(Random& random, Duration duration, int64_t operations) {
  Workload::Randomize(random, duration, operations);
  options.preload = false;
  options.rows = std::max<int64_t>(options.rows, 4);
  options.deletes = random.Pick(std::array{0.02, 0.05, 0.2, 0.5});
  options.value_size = std::min<ByteCount>(options.value_size, 300);
  if (random.Chance(0.25)) pair_at = duration / 4;
  if (random.Chance(0.4)) retention = random.Pick(std::array{1s, 2s, 5s});
}

std::vector<Family> Replicated::Families() const {
  return {{.name = kJournal},
          {.name = kEvery},
          {.name = kNewest, .rule = Rule::MaxVersions(1)},
          {.name = kThinned, .rule = Rule::MaxVersions(2)},
          {.name = kCounts, .rule = Rule::MaxVersions(1)},
          {.name = kSums, .aggregate = Aggregate::kSum}};
}

// The sites' families get different ids, and their tablets different bounds.
Task<absl::Status> Replicated::SetUp(Actor& actor) const {
  const Schema schema = MakeSchema().value();
  client::TableSpec spec{schema.families, schema.groups};
  actor.random().Shuffle(spec.families);
  for (int64_t tablet = 1; tablet < options.tablets; ++tablet) spec.splits.push_back(KeyOf(actor.PickRow()));
  const absl::Status created =
      co_await client::Admin(actor.client()).CreateTable(actor.table().name(), std::move(spec), actor.Deadline());
  co_return created.ok() || absl::IsAlreadyExists(created) ? co_await Workload::SetUp(actor) : created;
}

Task<> Replicated::Step(Actor& actor) const {
  Random& random = actor.random();
  const std::string& table = actor.table().name();
  const int64_t row = actor.PickRow();
  RowChange change{.row = KeyOf(row)};
  if (random.Chance(0.2)) {
    const std::optional<Actor::Seen> seen = co_await actor.Read(row);
    if (!seen) co_return;
    JournalRead read{table, change.row};
    for (const Cell& cell : seen->row.cells) {
      if (cell.family == kJournal) read.stamps[cell.qualifier] = cell.timestamp;
    }
    actor.env().Emit(read);
  }

  const std::string label = fmt::format("{:x}-{}", actor.client().endpoint().cluster().value, actor.NewLabel());
  if (random.Chance(options.deletes)) change.mutations.emplace_back(DeleteRow{});
  change.mutations.push_back(DrawMutation(random, Fill(label, options.value_size)));
  if (change.mutations.size() == 1 && random.Chance(0.3)) {
    change.mutations.emplace_back(SetCell{kJournal, label, kServerTime, "."});  // A write that reads nothing.
  } else {
    change.mutations.emplace_back(Append{kJournal, label, "."});
  }
  actor.env().Emit(ChangeBegan{table, label, change});
  actor.Begin(history::Kind::kWrite, row);
  absl::StatusOr<ChangeResult> result = co_await actor.client().Mutate(table, std::move(change), actor.Deadline());
  if (result.ok()) actor.env().Emit(ChangeAcknowledged{table, KeyOf(row), label, *result});
  actor.End(result.status());
}

std::unique_ptr<Workload> NewReplicated() { return New<Replicated>(); }

}  // namespace tabletop::workloads
