#include "scenarios/workloads/errand.h"

#include <fmt/format.h>

#include <array>
#include <map>
#include <optional>

#include "nodes/client/admin.h"
#include "scenarios/history/events.h"
#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

using absl::StatusCode;

// Few names, so that they are used again.
constexpr std::array kErrandFamilies = {"x", "y", "z"};
constexpr std::array kErrandRows = {"a", "b", "c", "d", "e", "f"};
constexpr const char* kSideGroup = "side";

class Errand {
 public:
  Errand(Actor& actor, std::string name) : actor_(actor), name_(std::move(name)) {}

  Task<absl::Status> Run() {
    constexpr std::array kActs = {&Errand::Write,           &Errand::Write,        &Errand::AddOrDropFamily,
                                  &Errand::AddOrDropFamily, &Errand::Regroup,      &Errand::Compact,
                                  &Errand::TakeSnapshot,    &Errand::TakeSnapshot, &Errand::Revoke,
                                  &Errand::Replace,         &Errand::Replace,      &Errand::Misalter};
    CO_RETURN_IF_ERROR(co_await Create());
    CO_RETURN_IF_ERROR(co_await Write());
    for (int64_t left = random_.Between(2, 8); left > 0; --left) {
      CO_RETURN_IF_ERROR(co_await (this->*random_.Pick(kActs))());
      CO_RETURN_IF_ERROR(co_await Verify());
    }
    // What is left behind is for the checks to find whole.
    if (random_.Chance(0.8)) CO_RETURN_IF_ERROR(co_await Drop());
    co_return random_.Chance(0.7) ? co_await DeleteSnapshot() : absl::OkStatus();
  }

 private:
  struct Model {
    std::vector<std::string> families;                                // In order of creation.
    std::map<std::string, std::map<std::string, std::string>> cells;  // By row, then by family.
  };

  Time Deadline() const { return actor_.env().Now() + kErrandDeadline; }

  // Judges the outcome of one call, and adds the call to the story that an error tells.
  absl::Status Expect(std::string_view call, const absl::Status& status, StatusCode wanted = StatusCode::kOk) {
    story_ += fmt::format("{}{}", story_.empty() ? "" : ", ", call);
    if (status.code() == wanted) return absl::OkStatus();
    if (IsOutage(status)) return status;
    return Wrong(fmt::format("gave {}, and not {}", status.ToString(), absl::StatusCodeToString(wanted)));
  }

  absl::Status Wrong(std::string_view how) const {
    return absl::InternalError(fmt::format("the last of these calls on table {} {}: {}", Quote(name_), how, story_));
  }

  Task<absl::Status> Alter(std::string call, std::vector<client::Alteration> changes,
                           StatusCode wanted = StatusCode::kOk) {
    co_return Expect(call, co_await admin_.AlterTable(name_, std::move(changes), Deadline()), wanted);
  }

  // Each write has the same timestamp, so it replaces the last.
  Task<absl::Status> Put(std::string row, std::string family, StatusCode wanted = StatusCode::kOk) {
    const std::string value = Fill(actor_.NewLabel(), actor_.table().options().value_size);
    const auto result =
        co_await client_.Mutate(name_, {.row = row, .mutations = {SetCell{family, kColumn, 1, value}}}, Deadline());
    if (result.ok()) model_.cells[row][family] = value;
    co_return Expect(fmt::format("write {} {}", row, family), result.status(), wanted);
  }

  Task<absl::Status> Get(std::string family, StatusCode wanted) {
    const std::string row = random_.Pick(kErrandRows);
    const auto result = co_await client_.ReadRow(name_, row, {.families = {family}}, Deadline());
    co_return Expect(fmt::format("read {} {}", row, family), result.status(), wanted);
  }

  Task<absl::Status> Create() {
    model_ = {.families = {kErrandFamilies[0]}};
    client::TableSpec spec{.families = {{.name = kErrandFamilies[0]}}, .groups = {{.name = kSideGroup}}};
    for (const char* row : kErrandRows) {
      if (random_.Chance(0.2)) spec.splits.emplace_back(row);
    }
    co_return Expect("create", co_await admin_.CreateTable(name_, std::move(spec), Deadline()));
  }

  Task<absl::Status> Write() {
    for (const char* row : kErrandRows) {
      if (random_.Chance(0.6)) CO_RETURN_IF_ERROR(co_await Put(row, random_.Pick(model_.families)));
    }
    co_return absl::OkStatus();
  }

  // Half the families that are dropped are made again at once, and must then be empty.
  Task<absl::Status> AddOrDropFamily() {
    const std::string family = random_.Pick(kErrandFamilies);
    if (std::erase(model_.families, family) > 0) {
      for (auto& [row, cells] : model_.cells) cells.erase(family);
      if (model_.families.empty() || random_.Chance(0.5)) {
        model_.families.push_back(family);
        co_return co_await Alter("renew " + family, {client::DropFamily{family}, client::AddFamily{{.name = family}}});
      }
      CO_RETURN_IF_ERROR(co_await Alter("drop " + family, {client::DropFamily{family}}));
      co_return co_await Put(random_.Pick(kErrandRows), family, StatusCode::kNotFound);
    }
    model_.families.push_back(family);
    CO_RETURN_IF_ERROR(co_await Alter("add " + family, {client::AddFamily{{.name = family}}}));
    co_return co_await Put(random_.Pick(kErrandRows), family);
  }

  Task<absl::Status> Regroup() {
    const std::string family = random_.Pick(model_.families);
    const LocalityGroup group{.name = kSideGroup, .compression = Compression::kLz4, .in_memory = random_.Chance(0.5)};
    const Family moved{.name = family, .group = random_.Chance(0.7) ? kSideGroup : ""};
    co_return co_await Alter("regroup " + family, {client::ChangeGroup{group}, client::ChangeFamily{moved}});
  }

  // Alterations apply all or none.
  Task<absl::Status> Misalter() {
    co_return co_await Alter("misalter", {client::DropFamily{model_.families.front()}, client::DropFamily{"absent"}},
                             StatusCode::kNotFound);
  }

  Task<absl::Status> Compact() { co_return Expect("compact", co_await admin_.Compact(name_, Deadline())); }

  Task<absl::Status> Revoke() {
    const std::string family = random_.Pick(model_.families);
    const client::AccessList others = client::AccessList::Only({history::kAuditor});
    CO_RETURN_IF_ERROR(co_await Alter("revoke " + family, {client::SetAccess{family, {others, others}}}));
    CO_RETURN_IF_ERROR(co_await Get(family, StatusCode::kPermissionDenied));
    CO_RETURN_IF_ERROR(co_await Put(random_.Pick(kErrandRows), family, StatusCode::kPermissionDenied));
    const client::AccessList both = client::AccessList::Only({history::kAuditor, client_.principal()});
    co_return co_await Alter("grant " + family, {client::SetAccess{family, {both, both}}});
  }

  // It has the table's name. Later writes must not show in it.
  Task<absl::Status> TakeSnapshot() {
    CO_RETURN_IF_ERROR(co_await DeleteSnapshot());
    CO_RETURN_IF_ERROR(Expect("snapshot", co_await admin_.TakeSnapshot(name_, name_, Deadline())));
    snapshot_ = model_;
    co_return co_await Write();
  }

  Task<absl::Status> DeleteSnapshot() {
    const StatusCode wanted = std::exchange(snapshot_, {}) ? StatusCode::kOk : StatusCode::kNotFound;
    co_return Expect("delete snapshot", co_await admin_.DeleteSnapshot(name_, Deadline()), wanted);
  }

  Task<absl::Status> Drop() {
    CO_RETURN_IF_ERROR(Expect("drop", co_await admin_.DropTable(name_, Deadline())));
    const std::string family = model_.families.front();
    if (random_.Chance(0.3)) CO_RETURN_IF_ERROR(co_await Get(family, StatusCode::kNotFound));
    if (random_.Chance(0.3)) CO_RETURN_IF_ERROR(co_await Put(random_.Pick(kErrandRows), family, StatusCode::kNotFound));
    co_return absl::OkStatus();
  }

  // The client may still have the old table's locations.
  Task<absl::Status> Replace() {
    CO_RETURN_IF_ERROR(co_await Drop());
    if (!snapshot_) co_return co_await Create();
    if (random_.Chance(0.3)) co_await actor_.env().Sleep(random_.Between(0s, 4s));  // For the collector to come by.
    model_ = *snapshot_;
    co_return Expect("restore", co_await admin_.Restore(name_, name_, Deadline()));
  }

  Task<absl::Status> Verify() {
    std::vector<Cell> found;
    for (client::Scanner scanner(client_, {.table = name_}); !scanner.done();) {
      const absl::StatusOr<std::vector<Row>> rows = co_await scanner.Next(Deadline());
      if (!rows.ok()) co_return Expect("scan", rows.status());
      for (const Row& row : *rows) {
        for (const Cell& cell : row.cells)
          found.push_back({row.key + " " + cell.family, cell.qualifier, cell.timestamp, cell.value});
      }
    }
    std::vector<Cell> wanted;
    for (const auto& [row, cells] : model_.cells) {
      for (const std::string& family : model_.families) {
        if (cells.contains(family)) wanted.push_back({fmt::format("{} {}", row, family), kColumn, 1, cells.at(family)});
      }
    }
    const absl::Status same = ExpectCells(found, wanted, "left it wrong");
    co_return same.ok() ? same : Wrong(MessageOf(same));
  }

  Actor& actor_;
  std::string name_;
  Random& random_ = actor_.random();
  client::Client& client_ = actor_.client();
  client::Admin admin_{client_};
  Model model_;
  std::optional<Model> snapshot_;
  std::string story_;
};

}  // namespace

Task<absl::Status> RunErrand(Actor& actor, std::string name) {
  co_return co_await Errand(actor, std::move(name)).Run();
}

}  // namespace tabletop::workloads
