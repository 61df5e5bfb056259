#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "engine/runtime/describe.h"
#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

// Each write replaces its row with versions of several ages, in two families. `fleeting` collects them as they grow
// old, and `lasting` does too but keeps the newest, so the row's value never expires. A version must not go before any
// clock has said that it is old. Once one has gone from a row, nothing as old may be seen there again.
class Expiry : public Workload {
  static constexpr std::array kAges = {0.0, 0.5, 0.9, 3.0};  // When written, as shares of `max_age`.

  using Expired = std::map<int64_t, Timestamp>;  // For each row, the latest timestamp that was seen to have gone.

  std::vector<Setting> List() override {
    std::vector<Setting> keys = Workload::List();
    keys.push_back({"max_age", Bounded{&max_age_, 1ms, 24h}});
    return keys;
  }

  void Randomize(Random& random, Duration duration, int64_t operations) override {
    Workload::Randomize(random, duration, operations);
    options.value_size /= 2 * kAges.size();
    max_age_ = random.Pick(std::array<Duration, 3>{100ms, 2s, 10s});
  }

  std::vector<Family> Families() const override {
    const Rule old = Rule::MaxAge(max_age_);
    return {{.name = "lasting", .rule = Rule::Intersection({old, Rule::MaxVersions(1)})},
            {.name = "fleeting", .rule = Rule::Union({old, Rule::MaxVersions(kAges.size())})}};
  }

  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    if (actor.random().Chance(0.7)) return ReadAndJudge(actor, row);
    return WantsDelete(actor) ? actor.Write(row, std::nullopt, {DeleteRow{}}) : Preload(actor, row);
  }

  Task<> Preload(Actor& actor, int64_t row) const override {
    const std::string label = actor.NewLabel();
    const Timestamp now = actor.env().WallNow().time_since_epoch() / 1us;
    std::vector<Mutation> mutations = {DeleteRow{}};
    for (Cell& cell : CellsOf(label, now, kAges.size())) {
      mutations.emplace_back(SetCell{cell.family, cell.qualifier, cell.timestamp, std::move(cell.value)});
    }
    return actor.Write(row, label, std::move(mutations));
  }

  Task<> ReadAndJudge(Actor& actor, int64_t row) const {
    Timestamp& expired = actor.table().notes<Expired>()[row];
    const Timestamp expired_before = expired;
    const std::optional<Actor::Seen> seen = co_await actor.Read(row);
    if (!seen || !seen->value) co_return;

    const Timestamp written = seen->row.cells.front().timestamp;
    const size_t left = CountLeft(seen->row);
    if (left > 0 && TimestampOf(written, left - 1) <= expired_before) {
      actor.Complain(fmt::format("row {} has a version at {}, though one at {} had already expired",
                                 Quote(seen->row.key), TimestampOf(written, left - 1), expired_before));
    }
    if (left == kAges.size()) co_return;
    const Timestamp gone = TimestampOf(written, left);
    expired = std::max(expired, gone);
    if (const Duration early = WallTime(gone * 1us) + max_age_ - actor.LatestClock(); early > 0s) {
      actor.Complain(fmt::format("row {} lost its version at {}, {} before any clock said that it was old",
                                 Quote(seen->row.key), gone, FormatDuration(early)));
    }
  }

  absl::StatusOr<history::Value> ValueOf(const Row& row) const override {
    if (row.cells.empty()) return history::Value();
    ASSIGN_OR_RETURN(std::string label, LabelOf(row.cells.front().value, options.value_size));
    RETURN_IF_ERROR(ExpectCells(row.cells, CellsOf(label, row.cells.front().timestamp, CountLeft(row)),
                                "the row is not one write less its oldest versions"));
    return history::Value(std::move(label));
  }

  static size_t CountLeft(const Row& row) {
    return std::min<size_t>(std::ranges::count(row.cells, "fleeting", &Cell::family), kAges.size());
  }

  Timestamp TimestampOf(Timestamp written, size_t version) const {
    return written - Scale(max_age_, kAges[version]) / 1us;
  }

  // What a write leaves, while that many of its versions are young enough.
  std::vector<Cell> CellsOf(std::string_view label, Timestamp written, size_t young) const {
    const std::string value = Fill(label, options.value_size);
    std::vector<Cell> cells;
    for (const auto& [family, count] : {std::pair("lasting", std::max<size_t>(young, 1)), {"fleeting", young}}) {
      for (size_t version = 0; version < count; ++version) {
        cells.push_back({family, kColumn, TimestampOf(written, version), value});
      }
    }
    return cells;
  }

  Duration max_age_ = 10s;
};

}  // namespace

std::unique_ptr<Workload> NewExpiry() { return New<Expiry>(); }

}  // namespace tabletop::workloads
