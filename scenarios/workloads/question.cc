#include "scenarios/workloads/question.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace tabletop::workloads {
namespace {

using Cells = std::vector<Cell>;

struct Sieve {
  Filter filter;
  std::function<Cells(const Row&, Cells& sunk)> pass;
};

// Where in a filter a part stands.
struct Standing {
  int depth = 0;
  // Nothing looks at its output. Only there may it change cells, as the order of a cell's copies is not promised.
  bool last = true;
  bool conditional = false;
};

auto PlaceOf(const Cell& cell) { return std::tuple(std::tie(cell.family, cell.qualifier), -cell.timestamp); }

void Pool(Cells& into, const Cells& more) {
  const Cells earlier = std::exchange(into, {});
  std::ranges::merge(earlier, more, std::back_inserter(into), {}, PlaceOf, PlaceOf);
}

// Keeps the cells that `keeps`, given their row and their index in it.
template <typename Keeps>
Sieve Keeping(Filter filter, Keeps keeps) {
  return {std::move(filter), [keeps](const Row& row, Cells& /*sunk*/) {
            Cells kept;
            for (size_t at = 0; at < row.cells.size(); ++at) {
              if (keeps(row, row.cells[at], static_cast<int64_t>(at))) kept.push_back(row.cells[at]);
            }
            return kept;
          }};
}

template <typename Change>
Sieve Changing(Filter filter, Change change) {
  return {std::move(filter), [change](const Row& row, Cells& /*sunk*/) {
            Cells cells = row.cells;
            std::ranges::for_each(cells, change);
            return cells;
          }};
}

// Of the cell at that index, in its column.
int64_t CountNewer(const Row& row, int64_t at) {
  const auto column = [](const Cell& cell) { return std::tie(cell.family, cell.qualifier); };
  return std::ranges::count(row.cells.begin(), row.cells.begin() + at, column(row.cells[at]), column);
}

Sieve RandomSelector(Random& random) {
  const std::string family = random.Pick(kQuestionFamilies);
  const std::string letter = random.Pick(kQuestionLetters);
  const int64_t count = random.Between(1, 4);
  const auto keeping = [](auto filter, auto keeps) {
    return Keeping({std::move(filter)}, [keeps](const Row&, const Cell& cell, int64_t) { return keeps(cell); });
  };
  switch (random.Below(12)) {
    case 0:
      return keeping(filters::PassAll{}, [](const Cell&) { return true; });
    case 1:
      return keeping(filters::BlockAll{}, [](const Cell&) { return false; });
    case 2:
      return Keeping({filters::RowKeyRegex{fmt::format(".*[{}-9]", count)}},
                     [=](const Row& row, const Cell&, int64_t) { return row.key.back() - '0' >= count; });
    case 3:
      return keeping(filters::FamilyRegex{family + "|mil"}, [=](const Cell& cell) { return cell.family == family; });
    case 4:
      return keeping(filters::QualifierRegex{fmt::format("[^{}].*", letter)},
                     [=](const Cell& cell) { return !cell.qualifier.starts_with(letter); });
    case 5:
      return keeping(filters::ValueRegex{letter + "\\C*"},
                     [=](const Cell& cell) { return cell.value.starts_with(letter); });
    case 6:
      return keeping(filters::ColumnRange{family, {.start = letter}},
                     [=](const Cell& cell) { return cell.family == family && cell.qualifier >= letter; });
    case 7:
      return keeping(filters::ValueRange{{.end = letter, .end_closed = true}},
                     [=](const Cell& cell) { return cell.value <= letter; });
    case 8:
      return keeping(filters::TimestampRange{{count, count + 3}},
                     [=](const Cell& cell) { return cell.timestamp >= count && cell.timestamp < count + 3; });
    case 9:
      return Keeping({filters::SkipCells{count}}, [=](const Row&, const Cell&, int64_t at) { return at >= count; });
    case 10:
      return Keeping({filters::CellsPerRow{count}}, [=](const Row&, const Cell&, int64_t at) { return at < count; });
    default:
      return Keeping({filters::CellsPerColumn{1}},
                     [](const Row& row, const Cell&, int64_t at) { return CountNewer(row, at) == 0; });
  }
}

Sieve RandomSieve(Random& random, Standing standing);

Sieve RandomChain(Random& random, Standing standing) {
  const Sieve first = RandomSieve(random, {standing.depth, false, standing.conditional});
  const Sieve second = RandomSieve(random, standing);
  return {{filters::Chain{{first.filter, second.filter}}},
          [=](const Row& row, Cells& sunk) { return second.pass({row.key, first.pass(row, sunk)}, sunk); }};
}

Sieve RandomInterleave(Random& random, Standing standing) {
  const Sieve first = RandomSieve(random, standing);
  const Sieve second = RandomSieve(random, standing);
  return {{filters::Interleave{{first.filter, second.filter}}}, [=](const Row& row, Cells& sunk) {
            Cells cells = first.pass(row, sunk);
            Pool(cells, second.pass(row, sunk));
            return cells;
          }};
}

Sieve RandomConditional(Random& random, Standing standing) {
  standing.conditional = true;
  const Sieve test = RandomSieve(random, standing);
  const Sieve yes = RandomSieve(random, standing);
  const Sieve no = RandomSieve(random, standing);
  return {{filters::Conditional{{test.filter, yes.filter, no.filter}}},
          [=](const Row& row, Cells& sunk) { return (test.pass(row, sunk).empty() ? no : yes).pass(row, sunk); }};
}

Sieve RandomSieve(Random& random, Standing standing) {
  constexpr int kDeepest = 2;
  if (++standing.depth <= kDeepest && random.Chance(0.55)) {
    return random.Pick(std::array{RandomChain, RandomChain, RandomInterleave, RandomConditional})(random, standing);
  }
  if (standing.last && random.Chance(0.1))
    return Changing({filters::StripValue{}}, [](Cell& cell) { cell.value = ""; });
  if (standing.last && random.Chance(0.1))
    return Changing({filters::ApplyLabel{"x"}}, [](Cell& cell) { cell.label = "x"; });
  if (standing.conditional || random.Chance(0.93)) return RandomSelector(random);
  return {{filters::Sink{}}, [](const Row& row, Cells& sunk) {
            Pool(sunk, row.cells);
            return Cells();
          }};
}

}  // namespace

Question::Question(Random& random) {
  if (random.Chance(0.2)) options_.families = {random.Pick(kQuestionFamilies)};
  if (random.Chance(0.2)) options_.max_versions = 1;
  Sieve sieve = RandomSieve(random, {});
  options_.filter = std::move(sieve.filter);
  filter_ = std::move(sieve.pass);
}

Cells Question::Answer(const Row& row) const {
  Row input{row.key};
  for (int64_t at = 0; at < std::ssize(row.cells); ++at) {
    const bool wanted = options_.families.empty() || options_.families.front() == row.cells[at].family;
    if (wanted && (options_.max_versions == 0 || CountNewer(row, at) == 0)) input.cells.push_back(row.cells[at]);
  }
  Cells sunk;
  Cells cells = filter_(input, sunk);
  if (!sunk.empty()) Pool(cells, sunk);
  Normalize(cells);
  return cells;
}

void Normalize(Cells& cells) {
  for (auto first = cells.begin(); first != cells.end();) {
    const auto end =
        std::find_if(first, cells.end(), [&](const Cell& cell) { return PlaceOf(cell) != PlaceOf(*first); });
    std::ranges::sort(first, end, {}, [](const Cell& cell) { return std::tie(cell.value, cell.label); });
    first = end;
  }
}

}  // namespace tabletop::workloads
