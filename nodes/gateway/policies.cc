#include "nodes/gateway/policies.h"

#include <map>

#include "nodes/gateway/names.h"
#include "nodes/gateway/statuses.h"

namespace tabletop::gateway {
namespace {

using client::AccessList;
using client::TableInfo;
using Roles = std::map<std::string, AccessList>;

constexpr const char* kAdminRole = "roles/bigtable.admin";
constexpr const char* kEveryone = "allAuthenticatedUsers";
constexpr std::string_view kUser = "user:";

std::string ReaderRole(const Family& family) { return fmt::format("families/{}/readers", family.name); }
std::string WriterRole(const Family& family) { return fmt::format("families/{}/writers", family.name); }
std::string EtagOf(const TableInfo& table) { return fmt::format("{}.{}", table.id.value, table.version); }

Roles RolesOf(TableInfo table) {
  Roles roles = {{kAdminRole, table.administrators}};
  for (const Family& family : table.schema.families) {
    roles[ReaderRole(family)] = table.access[family.id].readers;
    roles[WriterRole(family)] = table.access[family.id].writers;
  }
  return roles;
}

iam::Policy PolicyOf(const TableInfo& table) {
  iam::Policy policy;
  policy.set_version(1);
  policy.set_etag(EtagOf(table));
  for (const auto& [role, list] : RolesOf(table)) {
    if (list == AccessList::Only({})) continue;
    iam::Binding& binding = *policy.add_bindings();
    binding.set_role(role);
    if (!list.restricted) binding.add_members(kEveryone);
    for (const std::string& principal : list.principals) binding.add_members(std::string(kUser).append(principal));
  }
  return policy;
}

absl::Status Grant(const iam::Binding& binding, Roles& roles) {
  if (binding.has_condition()) return absl::UnimplementedError("Tabletop's roles have no conditions");
  const auto role = roles.find(binding.role());
  if (role == roles.end()) {
    return Invalid("the table has no role {}; use {}, families/NAME/readers or families/NAME/writers",
                   Cite(binding.role()), kAdminRole);
  }
  AccessList& list = role->second;
  for (const std::string& member : binding.members()) {
    if (member == kEveryone) {
      list = {};
    } else if (!member.starts_with(kUser) || member == kUser) {
      return Invalid("{} is no member; use user:PRINCIPAL or {}", Cite(member), kEveryone);
    } else if (list.restricted) {
      list.principals.insert(member.substr(kUser.size()));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<client::Alteration>> Enact(const iam::Policy& policy, const TableInfo& table) {
  if (!policy.etag().empty() && policy.etag() != EtagOf(table)) {
    return absl::AbortedError("the table has been altered since that policy was read; get it again");
  }
  Roles roles = RolesOf(table);
  for (auto& [role, list] : roles) list = AccessList::Only({});
  for (const iam::Binding& binding : policy.bindings()) RETURN_IF_ERROR(Grant(binding, roles));

  std::vector<client::Alteration> alterations = {client::SetAdministrators{roles[kAdminRole]}};
  for (const Family& family : table.schema.families) {
    alterations.emplace_back(client::SetAccess{family.name, {roles[ReaderRole(family)], roles[WriterRole(family)]}});
  }
  return alterations;
}

}  // namespace

Task<absl::StatusOr<iam::Policy>> GetIamPolicy(const Context& context, iam::GetIamPolicyRequest& request) {
  CO_ASSIGN_OR_RETURN(const std::string stored, StoredName(request.resource()));
  CO_ASSIGN_OR_RETURN(const TableInfo table, co_await context.Describe(stored));
  co_return PolicyOf(table);
}

Task<absl::StatusOr<iam::Policy>> SetIamPolicy(const Context& context, iam::SetIamPolicyRequest& request) {
  CO_ASSIGN_OR_RETURN(const std::string stored, StoredName(request.resource()));
  CO_ASSIGN_OR_RETURN(const TableInfo before, co_await context.Describe(stored));
  CO_ASSIGN_OR_RETURN(auto alterations, Enact(request.policy(), before));
  CO_RETURN_IF_ERROR(
      co_await client::Admin(context.client).AlterTable(stored, std::move(alterations), context.call.Deadline()));
  CO_ASSIGN_OR_RETURN(const TableInfo after, co_await context.Describe(stored));
  co_return PolicyOf(after);
}

}  // namespace tabletop::gateway
