#include "scenarios/workloads/workload.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "engine/runtime/describe.h"
#include "nodes/client/admin.h"
#include "scenarios/workloads/benchmark.h"
#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/groups.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

constexpr int64_t kMaxRows = 10'000'000;
constexpr double kLeastRate = 1e-4;
constexpr double kMostRate = 1e9;
constexpr std::array<std::string_view, 3> kKeyChoices = {"uniform", "zipfian", "latest"};

std::optional<double> ParseRate(const std::string& text) {
  double rate = 0;
  if (absl::SimpleAtod(text, &rate) && rate >= kLeastRate && rate <= kMostRate) return rate;
  return std::nullopt;
}

}  // namespace

Duration Options::Pace() const {
  return rate == "max" ? 0s : Scale(1s, static_cast<double>(clients) / ParseRate(rate).value_or(kLeastRate));
}

std::vector<Setting> Workload::List() {
  std::vector<Setting> keys = {{"clients", Bounded{&options.clients, 1, 20'000}},
                               {"rate", Choice{&options.rate}},
                               {"deadline", Bounded{&options.deadline, 1ms, 24h}},
                               {"rows", Bounded{&options.rows, 1, kMaxRows}},
                               {"value_size", Bounded{&options.value_size, 0, 16 * kMiB}},
                               {"placement", Choice{&options.placement, {"outside", "spread"}}},
                               {"preload", &options.preload},
                               {"keys", Choice{&options.keys, {kKeyChoices.begin(), kKeyChoices.end()}}},
                               {"deletes", Bounded{&options.deletes, 0, 1}}};
  if (service() == Service::kTables) {
    keys.insert(keys.end(), {{"tablets", Bounded{&options.tablets, 1, 10'000}}, {"groups", Choice{&options.groups}}});
  }
  return keys;
}

absl::Status Workload::Validate() const {
  if (const absl::Status status = MakeSchema().status(); !status.ok()) {
    return absl::InvalidArgumentError(fmt::format("groups: {}", MessageOf(status)));
  }
  if (options.rate == "max" || ParseRate(options.rate)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format(R"(rate: {} is not a rate; give operations a second, from {} to {:.0f}, or "max")",
                  Quote(options.rate), kLeastRate, kMostRate));
}

// Few rows make operations collide, and many rows leave writes unread for long. Short deadlines make outcomes unknown.
void Workload::Randomize(Random& random, Duration duration, int64_t operations) {
  options.clients = random.Pick(std::array{1, 2, 4, 4, 8, 8, 12, 16});
  options.rate = fmt::format("{:.4g}", std::clamp(static_cast<double>(operations) / Seconds(duration), 0.01, 9999.0));
  options.deadline = random.Pick(std::array<Duration, 6>{20ms, 300ms, 1s, 3s, 10s, 30s});
  options.rows = random.Pick(std::array{1, 4, 16, 16, 50, 50, 100, 300});
  options.value_size = random.Pick(std::array{0, 20, 100, 100, 300, 2000});
  options.placement = random.Chance(0.3) ? "spread" : "outside";
  options.tablets = random.Pick(std::array{1, 2, 4, 8});
  options.preload = random.Chance(0.3);
  options.keys = random.Pick(kKeyChoices);
  options.deletes = random.Pick(std::array{0.0, 0.05, 0.2, 0.5});
  options.groups = RandomGroups(random);
}

Task<absl::Status> Workload::SetUp(Actor& actor) const {
  const Table& table = actor.table();
  const Schema schema = MakeSchema().value();
  const absl::Status created =
      co_await client::Admin(actor.client())
          .CreateTable(table.name(), {schema.families, schema.groups, table.Splits()}, actor.Deadline());
  if (!created.ok() && !absl::IsAlreadyExists(created)) co_return created;
  for (client::Scanner scanner(actor.client(), {.table = table.name()}); !scanner.done();) {
    CO_RETURN_IF_ERROR((co_await scanner.Next(actor.Deadline())).status());
  }
  co_return absl::OkStatus();
}

Task<> Workload::Read(Actor& actor, int64_t row) const { co_await actor.Read(row); }

std::vector<Family> Workload::Families() const { return {{.name = kFamily, .rule = Rule::MaxVersions(1)}}; }

absl::StatusOr<Schema> Workload::MakeSchema() const { return Arrange(Families(), options.groups); }

std::string Workload::KeyOf(int64_t row) const {
  std::string key = "r0000000";
  for (auto digit = key.rbegin(); row > 0; row /= 10) *digit++ = static_cast<char>('0' + row % 10);
  return key;
}

absl::StatusOr<history::Value> Workload::ValueOf(const Row& row) const {
  ASSIGN_OR_RETURN(const Cell* cell, OnlyCell(row));
  if (cell == nullptr) return history::Value();
  ASSIGN_OR_RETURN(std::string label, LabelOf(cell->value, options.value_size));
  return history::Value(std::move(label));
}

Task<> Workload::Preload(Actor& actor, int64_t row) const { return WriteCell(actor, row); }

std::unique_ptr<Workload> Workload::Clone() {
  std::unique_ptr<Workload> copy = *Make(kind_);
  const std::vector<Setting> from = List();
  const std::vector<Setting> to = copy->List();
  for (size_t key = 0; key < from.size(); ++key) to[key].Parse(from[key].Format()).IgnoreError();
  copy->options = options;
  return copy;
}

absl::StatusOr<std::unique_ptr<Workload>> Make(std::string_view kind) {
  std::vector<std::string_view> names;
  std::vector<Kind> kinds = Kinds();
  std::ranges::copy(BenchmarkKinds(), std::back_inserter(kinds));
  for (const Kind& known : kinds) {
    names.push_back(known.name);
    if (known.name != kind) continue;
    std::unique_ptr<Workload> workload = known.make();
    workload->kind_ = known.name;
    return workload;
  }
  return absl::InvalidArgumentError(fmt::format("unknown workload kind {}{}", Quote(kind), Suggest(kind, names)));
}

std::string TableNamer::Next(const Workload& workload) {
  const int use = ++uses_[workload.kind()];
  return use == 1 ? std::string(workload.kind()) : fmt::format("{}.{}", workload.kind(), use);
}

}  // namespace tabletop::workloads
