#include "tests/engine/storage/draw.h"

#include <array>

#include "tests/engine/storage/reference_filter.h"

namespace tabletop::storage {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

const std::vector<std::string> kRows{"a", "a", "a", "a", "a\0"s, "ab", "b", "b", "\xff"};
const std::vector<std::string> kPlainFamilies{"all", "one", "two", "two"};
const std::vector<std::string> kAggregateFamilies{"sum", "min", "max"};
const std::vector<std::string> kQualifiers{"", "", "", "q", "r"};
const Schema kFamilyNames{{{{1}, "two"}, {{2}, "sum"}, {{3}, "all"}, {{4}, "min"}, {{5}, "one"}, {{300}, "max"}}};

std::string DrawFamily(Random& random) {
  return random.Pick(random.Chance(0.85) ? kPlainFamilies : kAggregateFamilies);
}

std::string DrawValue(Random& random) {
  const std::vector<std::string> values{"", "x", EncodeCounter(7), std::string(300, 'v')};
  return random.Chance(0.5) ? random.Pick(values) : EncodeCounter(random.Between(0, 1000));
}

TimeRange DrawTimes(Random& random) {
  const Timestamp start = random.Between(0, 5);
  return {start, random.Chance(0.3) ? 0 : start + random.Between(1, 3)};
}

Mutation DrawMutation(Random& random) {
  const std::string& family = random.Pick(kPlainFamilies);
  const std::string& aggregate = random.Pick(kAggregateFamilies);
  const std::string& qualifier = random.Pick(kQualifiers);
  const Timestamp time = random.Between(0, 5);
  const int64_t number = random.Between(-5, 5);
  const uint64_t kind = random.Below(38);
  if (kind < 18) return SetCell{family, qualifier, kind < 2 ? kServerTime : time, DrawValue(random)};
  if (kind < 26) return DeleteCells{DrawFamily(random), qualifier, DrawTimes(random)};
  if (kind < 28) return Increment{family, qualifier, number};
  if (kind < 30) return Append{family, qualifier, DrawValue(random)};
  if (kind < 34) return AddToCell{aggregate, "", time / 2, number};
  if (kind < 36) return MergeToCell{aggregate, "", time / 2, number == 0 ? "" : EncodeCounter(number)};
  return kind == 36 ? Mutation(DeleteFamily{DrawFamily(random)}) : DeleteRow{};
}

std::vector<Mutation> DrawMutations(Random& random, int64_t least) {
  std::vector<Mutation> mutations(random.Between(least, 5));
  for (Mutation& mutation : mutations) mutation = DrawMutation(random);
  return mutations;
}

ByteRange DrawBytes(Random& random, std::string draw(Random&)) {
  ByteRange range{random.Chance(0.5) ? "" : draw(random), std::nullopt, random.Chance(0.3), random.Chance(0.7)};
  if (random.Chance(0.5)) range.end = draw(random);
  return range;
}

Filter DrawLeaf(Random& random) {
  namespace f = filters;
  const std::string& pattern = random.Pick(kPatterns).first;
  const int64_t count = random.Between(1, 4);
  const auto qualifier = [](Random& source) { return source.Pick(kQualifiers); };
  const std::vector<Filter> leaves{{f::PassAll{}},
                                   {f::BlockAll{}},
                                   {f::RowKeyRegex{pattern}},
                                   {f::FamilyRegex{pattern}},
                                   {f::QualifierRegex{pattern}},
                                   {f::ValueRegex{pattern}},
                                   {f::RowSample{0.7, random.Next()}},
                                   {f::ColumnRange{DrawFamily(random), DrawBytes(random, qualifier)}},
                                   {f::TimestampRange{DrawTimes(random)}},
                                   {f::ValueRange{DrawBytes(random, DrawValue)}},
                                   {f::SkipCells{count - 1}},
                                   {f::CellsPerRow{2 * count - 1}},
                                   {f::CellsPerColumn{count}},
                                   {f::StripValue{}},
                                   {f::ApplyLabel{std::to_string(count)}},
                                   {f::Sink{}}};
  return random.Pick(leaves);
}

Filter DrawTree(Random& random, int depth) {
  if (depth == 0 || random.Chance(0.25)) return DrawLeaf(random);
  const uint64_t kind = random.Below(5);
  std::vector<Filter> members(kind == 0 ? 3 : random.Between(2, 3));
  for (Filter& member : members) member = DrawTree(random, depth - 1);
  if (kind == 0) return {filters::Conditional{members}};
  return kind < 3 ? Filter{filters::Chain{members}} : Filter{filters::Interleave{members}};
}

}  // namespace

Rule DrawRule(Random& random) {
  const uint64_t kind = random.Below(10);
  if (kind < 2) return {};
  if (kind < 6) return Rule::MaxVersions(random.Between(1, 3));
  if (kind < 8) return Rule::MaxAge(1ms + 1us * random.Between(0, 3));
  if (kind == 8) return Rule::Union({DrawRule(random), DrawRule(random)});
  return Rule::Intersection({Rule::MaxVersions(random.Between(1, 2)), Rule::MaxAge(1ms)});
}

Timestamp DrawHorizon(Random& random) { return 1000 + random.Between(0, 6); }

LocalityGroup DrawGroup(Random& random, std::string name) {
  LocalityGroup group{.name = std::move(name),
                      .block_size = random.Pick(std::array<ByteCount, 3>{0, 1, 700}),
                      .compression = static_cast<Compression>(random.Below(4)),
                      .bloom_filter = random.Chance(0.7),
                      .in_memory = random.Chance(0.2)};
  group.long_range = group.compression == Compression::kZstd && random.Chance(0.1);
  return group;
}

Schema DrawSchema(Random& random) {
  Schema schema = kFamilyNames;
  schema.groups = {DrawGroup(random, ""), DrawGroup(random, "x"), DrawGroup(random, "y")};
  const bool grouped = random.Chance(0.7);
  for (Family& family : schema.families) {
    family.rule = DrawRule(random);
    if (grouped) family.group = random.Pick(schema.groups).name;
    if (family.name == "sum") family.aggregate = Aggregate::kSum;
    if (family.name == "min") family.aggregate = Aggregate::kMin;
    if (family.name == "max") family.aggregate = Aggregate::kMax;
  }
  return schema;
}

std::string DrawRow(Random& random) { return random.Pick(kRows); }

RowSet DrawRowSet(Random& random) {
  if (random.Chance(0.4)) return RowSet::All();
  RowSet rows;
  const auto bound = [&] { return random.Chance(0.3) ? "" : DrawRow(random); };
  while (random.Chance(0.5)) rows.keys.push_back(DrawRow(random));
  while (random.Chance(0.6)) rows.ranges.push_back({bound(), bound()});
  return rows;
}

RowChange DrawChange(Random& random) {
  RowChange change{.row = DrawRow(random), .mutations = DrawMutations(random, 1)};
  if (random.Chance(0.75)) return change;
  change.otherwise = DrawMutations(random, 0);
  if (random.Chance(0.5)) {
    change.predicate = DrawFilter(random);
  } else {
    change.condition = {DrawFamily(random), random.Pick(kQualifiers)};
    if (random.Chance(0.5)) change.condition->equals = DrawValue(random);
  }
  return change;
}

Filter DrawFilter(Random& random) {
  for (;;) {
    const Filter filter = DrawTree(random, static_cast<int>(random.Between(1, 3)));
    if (Validate(filter, kFamilyNames).ok()) return filter;
  }
}

ReadOptions DrawOptions(Random& random) {
  ReadOptions options;
  if (random.Chance(0.3)) options.max_versions = static_cast<uint32_t>(random.Between(1, 2));
  while (random.Chance(0.25)) options.families.push_back(DrawFamily(random));
  if (random.Chance(0.3)) options.filter = DrawFilter(random);
  return options;
}

}  // namespace tabletop::storage
