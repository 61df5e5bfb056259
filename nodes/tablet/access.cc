#include "nodes/tablet/access.h"

namespace tabletop::tablet {
namespace {

using client::Access;

// Keeps the first refusal.
class Gate {
 public:
  Gate(const client::TableInfo& table, std::string_view principal) : table_(table), principal_(principal) {}

  const absl::Status& verdict() const { return verdict_; }

  void Need(Access access, std::string_view name) {
    if (const Family* family = table_.schema.Find(name); family != nullptr && verdict_.ok()) {
      verdict_ = client::CheckAccess(table_, principal_, *family, access);
    }
  }
  void NeedAll(Access access) {
    for (const Family& family : table_.schema.families) Need(access, family.name);
  }

  void operator()(const DeleteRow&) { NeedAll(Access::kWrite); }
  template <typename OfFamily>
  void operator()(const OfFamily& mutation) {
    Need(Access::kWrite, mutation.family);
    constexpr bool kShowsValue = std::is_same_v<OfFamily, Increment> || std::is_same_v<OfFamily, Append>;
    if (kShowsValue) Need(Access::kRead, mutation.family);
  }

 private:
  const client::TableInfo& table_;
  std::string_view principal_;
  absl::Status verdict_;
};

}  // namespace

absl::Status Authorize(const client::TableInfo& table, std::string_view principal, const ReadOptions& options) {
  if (table.access.empty()) return absl::OkStatus();
  Gate gate(table, principal);
  if (options.families.empty()) gate.NeedAll(Access::kRead);
  for (const std::string& family : options.families) gate.Need(Access::kRead, family);
  return gate.verdict();
}

absl::Status Authorize(const client::TableInfo& table, std::string_view principal, const RowChange& change) {
  if (table.access.empty()) return absl::OkStatus();
  Gate gate(table, principal);
  if (change.condition) gate.Need(Access::kRead, change.condition->family);
  if (change.predicate) gate.NeedAll(Access::kRead);
  for (const Mutation& mutation : change.mutations) std::visit(gate, mutation);
  for (const Mutation& mutation : change.otherwise) std::visit(gate, mutation);
  return gate.verdict();
}

}  // namespace tabletop::tablet
