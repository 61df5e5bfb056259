#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "nodes/client/admin.h"
#include "nodes/host/tabletopd/command.h"
#include "nodes/host/tabletopd/display.h"

namespace tabletop::tabletopd {
namespace {

constexpr std::string_view kAnyone = "anyone";
constexpr std::string_view kNobody = "nobody";

// Leaves `list` as it is if there is no text.
absl::Status ReadAccessList(const std::optional<std::string>& text, client::AccessList& list) {
  if (!text) return absl::OkStatus();
  std::vector<std::string> names = absl::StrSplit(*text, ',');
  for (std::string& name : names) absl::StripAsciiWhitespace(&name);
  const auto is_word = [](const std::string& name) { return name == kAnyone || name == kNobody; };
  if (std::ranges::count(names, "") > 0 || (names.size() > 1 && std::ranges::any_of(names, is_word))) {
    return absl::InvalidArgumentError(
        fmt::format("{:?} is no access list; write principals between commas, or just anyone or nobody", *text));
  }
  list = {.restricted = names.front() != kAnyone};
  if (!is_word(names.front())) list.principals = {names.begin(), names.end()};
  return absl::OkStatus();
}

std::string ShowAccessList(const client::AccessList& list) {
  if (list.principals.empty()) return std::string(list.restricted ? kNobody : kAnyone);
  std::vector<std::string> names(list.principals.size());
  std::ranges::transform(list.principals, names.begin(), Shown);
  return fmt::to_string(fmt::join(names, ","));
}

client::FamilyAccess AccessOf(const client::TableInfo& table, const Family& family) {
  const auto found = table.access.find(family.id);
  return found == table.access.end() ? client::FamilyAccess{} : found->second;
}

void PrintAccess(std::ostream& out, const client::TableInfo& table) {
  out << "Administrators: " << ShowAccessList(table.administrators) << '\n';
  std::vector<std::vector<std::string>> rows = {{"FAMILY", "READERS", "WRITERS"}};
  for (const Family& family : table.schema.families) {
    const client::FamilyAccess access = AccessOf(table, family);
    rows.push_back({Shown(family.name), ShowAccessList(access.readers), ShowAccessList(access.writers)});
  }
  PrintTable(out, rows);
}

class AccessCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"TABLE", &table_, "PROJECT.INSTANCE.TABLE, if it was made through a gateway"},
            {"--family NAME", &families_, "The family whose lists to set; by default, all that the table has now"},
            {"--readers LIST", &readers_, "Principals between commas, or anyone, or nobody"},
            {"--writers LIST", &writers_, "Likewise"},
            {"--administrators LIST", &administrators_, "Who may alter, snapshot and drop the table"}};
  }

  absl::Status Run(const Console& console) override {
    return Connect([&](Connection& connection) -> Task<absl::Status> {
      const Time deadline = connection.env.Now() + 30s;
      CO_ASSIGN_OR_RETURN(client::TableInfo table, co_await DescribeTable(connection, table_, deadline));
      CO_ASSIGN_OR_RETURN(const std::vector<client::Alteration> alterations, AlterationsOf(table));
      if (!alterations.empty()) {
        client::Client administrator(connection.endpoint, AsAdministratorOf(table, connection));
        CO_RETURN_IF_ERROR(co_await client::Admin(administrator).AlterTable(table_, alterations, deadline));
        CO_ASSIGN_OR_RETURN(table, co_await DescribeTable(connection, table_, deadline));
      }
      PrintAccess(console.out, table);
      co_return absl::OkStatus();
    });
  }

  absl::StatusOr<std::vector<client::Alteration>> AlterationsOf(const client::TableInfo& table) const {
    for (const std::string& name : families_) RETURN_IF_ERROR(table.schema.Require(name).status());
    std::vector<client::Alteration> alterations;
    for (const Family& family : table.schema.families) {
      if ((!readers_ && !writers_) || (!families_.empty() && std::ranges::count(families_, family.name) == 0)) continue;
      client::FamilyAccess access = AccessOf(table, family);
      RETURN_IF_ERROR(ReadAccessList(readers_, access.readers));
      RETURN_IF_ERROR(ReadAccessList(writers_, access.writers));
      alterations.emplace_back(client::SetAccess{family.name, std::move(access)});
    }
    if (administrators_) {
      client::SetAdministrators change;
      RETURN_IF_ERROR(ReadAccessList(administrators_, change.administrators));
      alterations.emplace_back(std::move(change));
    }
    return alterations;
  }

  std::string table_;
  std::vector<std::string> families_;
  std::optional<std::string> readers_;
  std::optional<std::string> writers_;
  std::optional<std::string> administrators_;
};

}  // namespace

std::unique_ptr<cli::Command> NewAccessCommand() { return std::make_unique<AccessCommand>(); }

}  // namespace tabletop::tabletopd
