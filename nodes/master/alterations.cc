#include "nodes/master/alterations.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/mutation.h"
#include "engine/runtime/describe.h"

namespace tabletop::master {
namespace {

using client::TableInfo;

// What a file of the lock cell has left once its receipts have room.
constexpr ByteCount kMaxTableInfoSize = lock::kMaxContentsSize - 32 * kKiB;

absl::Status Apply(const client::AddFamily& add, TableInfo& table) {
  if (table.schema.Find(add.family.name) != nullptr) {
    return absl::AlreadyExistsError(fmt::format("the table has a column family {} already", Quote(add.family.name)));
  }
  const FamilyId id = table.schema.NextFamilyId();
  table.schema.families.emplace_back(add.family).id = id;
  return absl::OkStatus();
}

absl::Status Apply(const client::ChangeFamily& change, TableInfo& table) {
  ASSIGN_OR_RETURN(const Family* old, table.schema.Require(change.family.name));
  if (old->aggregate != change.family.aggregate) {
    return absl::InvalidArgumentError(
        fmt::format("the aggregate of column family {} is fixed; add another family instead", Quote(old->name)));
  }
  Family changed = change.family;
  changed.id = old->id;
  *std::ranges::find(table.schema.families, changed.id, &Family::id) = std::move(changed);
  return absl::OkStatus();
}

absl::Status Apply(const client::DropFamily& drop, TableInfo& table) {
  ASSIGN_OR_RETURN(const Family* dropped, table.schema.Require(drop.name));
  RETURN_IF_ERROR(CheckUnprotected(table));
  table.access.erase(dropped->id);
  table.schema.Drop(drop.name);
  return absl::OkStatus();
}

absl::Status Apply(const client::AddGroup& add, TableInfo& table) {
  std::vector<LocalityGroup>& groups = table.schema.groups;
  if (std::ranges::count(groups, add.group.name, &LocalityGroup::name) > 0) {
    return absl::AlreadyExistsError(fmt::format("the table has a locality group {} already", Quote(add.group.name)));
  }
  groups.push_back(add.group);
  return absl::OkStatus();
}

absl::Status Apply(const client::ChangeGroup& change, TableInfo& table) {
  const auto old = std::ranges::find(table.schema.groups, change.group.name, &LocalityGroup::name);
  if (old != table.schema.groups.end()) {
    *old = change.group;
    return absl::OkStatus();
  }
  if (change.group.name.empty()) return Apply(client::AddGroup{change.group}, table);
  return client::NoSuch("locality group", change.group.name);
}

absl::Status Apply(const client::DropGroup& drop, TableInfo& table) {
  if (drop.name.empty())
    return absl::InvalidArgumentError("the default locality group can be changed, but not dropped");
  const std::vector<Family>& families = table.schema.families;
  if (const auto member = std::ranges::find(families, drop.name, &Family::group); member != families.end()) {
    return absl::FailedPreconditionError(fmt::format(
        "locality group {} holds column family {}; move or drop that first", Quote(drop.name), Quote(member->name)));
  }
  const auto named = [&](const LocalityGroup& group) { return group.name == drop.name; };
  return std::erase_if(table.schema.groups, named) > 0 ? absl::OkStatus() : client::NoSuch("locality group", drop.name);
}

absl::Status Validate(const client::AccessList& list) {
  if (list.restricted || list.principals.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("an access list names principals, but is open to all; mark it as restricted");
}

absl::Status Apply(const client::SetAccess& set, TableInfo& table) {
  ASSIGN_OR_RETURN(const Family* family, table.schema.Require(set.family));
  RETURN_IF_ERROR(Validate(set.access.readers));
  RETURN_IF_ERROR(Validate(set.access.writers));
  table.access.erase(family->id);
  if (set.access != client::FamilyAccess{}) table.access[family->id] = set.access;
  return absl::OkStatus();
}

absl::Status Apply(const client::SetAdministrators& set, TableInfo& table) {
  table.administrators = set.administrators;
  return ValidateAdministrators(table.administrators);
}

absl::Status Apply(const client::SetProtection& set, TableInfo& table) {
  table.deletion_protected = set.deletion_protected;
  return absl::OkStatus();
}

absl::Status Apply(const client::SetNote& set, TableInfo& table) {
  table.notes.erase(set.name);
  if (!set.text.empty()) table.notes[set.name] = set.text;
  return absl::OkStatus();
}

absl::Status Apply(const client::SetPeer& set, TableInfo& table) {
  if (set.peer && (!set.peer->link || set.peer->cluster.empty() || set.peer->retention < 1s)) {
    return absl::InvalidArgumentError("a peer needs a link, a cluster, and a retention of 1s or more");
  }
  if (set.peer && table.peer && set.peer->link == table.peer->link) {
    table.peer->retention = set.peer->retention;
    return absl::OkStatus();
  }
  table.peer = set.peer;
  if (table.peer) table.peer->site = 2 * (table.version + 1);
  return absl::OkStatus();
}

absl::StatusOr<TableInfo> NextVersion(TableInfo table, const std::vector<client::Alteration>& steps) {
  for (const client::Alteration& step : steps) {
    RETURN_IF_ERROR(std::visit([&](const auto& alteration) { return Apply(alteration, table); }, step));
    RETURN_IF_ERROR(Validate(table.schema));
  }
  if (const ByteCount size = codec::Measure(table); size > kMaxTableInfoSize) {
    return absl::InvalidArgumentError(
        fmt::format("the table's schema, access lists, notes and split keys take {} bytes; the limit is {}", size,
                    FormatBytes(kMaxTableInfoSize)));
  }
  ++table.version;
  return table;
}

}  // namespace

absl::StatusOr<TableInfo> PlanTable(TableId id, const client::TableSpec& spec) {
  TableInfo table{
      .id = id, .origin = {.splits = spec.splits}, .deletion_protected = spec.deletion_protected, .notes = spec.notes};
  std::vector<std::string>& splits = table.origin.splits;
  for (const std::string& key : splits) RETURN_IF_ERROR(ValidateRowKey(key));
  std::ranges::sort(splits);
  splits.erase(std::unique(splits.begin(), splits.end()), splits.end());

  std::vector<client::Alteration> steps = {client::SetAdministrators{spec.administrators}};
  for (const LocalityGroup& group : spec.groups) steps.emplace_back(client::AddGroup{group});
  for (const Family& family : spec.families) steps.emplace_back(client::AddFamily{family});
  for (const auto& [family, access] : spec.access) steps.emplace_back(client::SetAccess{family, access});
  absl::StatusOr<TableInfo> planned = NextVersion(std::move(table), steps);
  // From a creation, any other code would seem to speak of the table.
  return planned.ok() ? planned : absl::InvalidArgumentError(planned.status().message());
}

absl::StatusOr<TableInfo> AlterTable(TableInfo table, const std::vector<client::Alteration>& alterations) {
  constexpr size_t kMaxAlterations = 1000;
  if (alterations.empty() || alterations.size() > kMaxAlterations) {
    return absl::InvalidArgumentError(
        fmt::format("the request makes {} alterations; it may make 1 to {}", alterations.size(), kMaxAlterations));
  }
  return NextVersion(std::move(table), alterations);
}

absl::Status CheckUnprotected(const TableInfo& table) {
  if (table.peer) return absl::FailedPreconditionError("the table is replicated, and a drop is not; stop that first");
  if (!table.deletion_protected) return absl::OkStatus();
  return absl::FailedPreconditionError("the table is protected against deletion; turn that off first");
}

absl::Status ValidateAdministrators(const client::AccessList& administrators) {
  if (administrators == client::AccessList::Only({})) {
    return absl::InvalidArgumentError("with no administrator, nobody could alter or drop the table; name at least one");
  }
  return Validate(administrators);
}

absl::Status CheckAdministrator(const TableInfo& table, std::string_view principal, std::string_view name) {
  if (table.administrators.Admits(principal)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      fmt::format("{} is not among the administrators of {}; ask one of them, such as {}", Quote(principal),
                  Quote(name), Quote(*table.administrators.principals.begin())));
}

}  // namespace tabletop::master
