#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/runtime/describe.h"
#include "nodes/client/client.h"
#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"
#include "scenarios/workloads/question.h"

namespace tabletop::workloads {
namespace {

// Reads sets of rows through random filters, in either direction and with limits, while the rows are rewritten.
//
// A row's key decides all about its cells that a filter looks at, so the rows and cells of an answer are known
// beforehand. Each qualifier ends with the label of its write, so any cell at all shows which write was read.
class Querier : public Workload {
  void Randomize(Random& random, Duration duration, int64_t operations) override {
    Workload::Randomize(random, duration, operations * 2 / 3);
    options.rows = std::clamp<int64_t>(options.rows, 16, 100);
    options.value_size /= 10;
  }

  std::vector<Family> Families() const override {
    std::vector<Family> families;
    families.reserve(std::size(kQuestionFamilies));
    for (const char* name : kQuestionFamilies) families.push_back({.name = name, .rule = Rule::MaxVersions(2)});
    return families;
  }

  // The others never exist.
  bool IsPreloaded(int64_t row) const override { return row % 5 != 4; }

  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    return IsPreloaded(row) && actor.random().Chance(0.4) ? Preload(actor, row) : Ask(actor, row);
  }

  // A column that has two versions is given a third, which its family's rule must hide from every filter.
  Task<> Preload(Actor& actor, int64_t row) const override {
    const std::string label = actor.NewLabel();
    std::vector<Mutation> mutations = {DeleteRow{}};
    const std::vector<Cell> cells = RowOf(KeyOf(row), label).cells;
    for (size_t at = 0; at < cells.size(); ++at) {
      const Cell& cell = cells[at];
      mutations.emplace_back(SetCell{cell.family, cell.qualifier, cell.timestamp, cell.value});
      if (at > 0 && cells[at - 1].family == cell.family && cells[at - 1].qualifier == cell.qualifier) {
        mutations.emplace_back(SetCell{cell.family, cell.qualifier, cell.timestamp - 1, "a"});
      }
    }
    return actor.Write(row, label, std::move(mutations));
  }

  Task<> Ask(Actor& actor, int64_t row) const {
    Random& random = actor.random();
    const Question question(random);
    client::Query query{.table = actor.table().name(), .rows = {}, .options = question.options()};
    std::set<int64_t> asked;
    for (int64_t parts = random.Between(1, 3); parts > 0; --parts, row = actor.PickRow()) {
      const int64_t end = random.Chance(0.5) ? row + 1 : std::min(options.rows, row + random.Between(2, 6));
      end == row + 1 ? query.rows.keys.push_back(KeyOf(row))
                     : query.rows.ranges.push_back({KeyOf(row), KeyAfter(KeyOf(end - 1))});
      while (row < end) asked.insert(row++);
    }

    std::vector<int64_t> rows;
    std::ranges::copy_if(asked, std::back_inserter(rows), [&](int64_t candidate) {
      return IsPreloaded(candidate) && !question.Answer(RowOf(KeyOf(candidate), "")).empty();
    });
    query.reversed = random.Chance(0.4);
    if (query.reversed) std::ranges::reverse(rows);
    if (random.Chance(0.3)) query.row_limit = random.Between(1, 4);
    if (query.row_limit > 0 && query.row_limit < rows.size()) rows.resize(query.row_limit);

    co_await actor.Select(std::move(query), std::move(rows), [&](const Row& found) -> absl::StatusOr<history::Value> {
      const std::string label = LabelIn(found);
      std::vector<Cell> cells = found.cells;
      Normalize(cells);
      if (const absl::Status same = ExpectCells(cells, question.Answer(RowOf(found.key, label)), "the answer is wrong");
          !same.ok()) {
        return absl::DataLossError(std::string(MessageOf(same)) + ", for " + Describe(question.options()));
      }
      return history::Value(label);
    });
  }

  absl::StatusOr<history::Value> ValueOf(const Row& row) const override {
    if (row.cells.empty()) return history::Value();
    const std::string label = LabelIn(row);
    RETURN_IF_ERROR(ExpectCells(row.cells, RowOf(row.key, label).cells, "the row is not one whole write"));
    return history::Value(label);
  }

  static std::string LabelIn(const Row& row) {
    const std::string& qualifier = row.cells.front().qualifier;
    return qualifier.substr(qualifier.find('/') + 1);
  }

  Row RowOf(const std::string& key, const std::string& label) const {
    Random random(1, key);
    Row row{key};
    for (const char* family : kQuestionFamilies) {
      for (const std::string letter : kQuestionLetters) {
        if (!row.cells.empty() && random.Chance(0.6)) continue;
        Timestamp timestamp = random.Between(4, 8);
        for (int64_t versions = random.Between(1, 2); versions > 0; --versions, timestamp -= 2) {
          row.cells.push_back({family, fmt::format("{}/{}", letter, label), timestamp,
                               Fill(random.Pick(kQuestionLetters), options.value_size)});
        }
      }
    }
    return row;
  }
};

}  // namespace

std::unique_ptr<Workload> NewQuery() { return New<Querier>(); }

}  // namespace tabletop::workloads
