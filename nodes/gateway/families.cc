#include "nodes/gateway/families.h"

#include <algorithm>

#include "nodes/gateway/statuses.h"

namespace tabletop::gateway {
namespace {

using Modification = admin::ModifyColumnFamiliesRequest::Modification;

constexpr ByteCount kMaxRuleSize = 500;
// As much as a Duration holds. Ages this long collect nothing, for no timestamp is before 1970.
constexpr int64_t kLongestAgeSeconds = 9'000'000'000;

Rule ToRule(const admin::GcRule& rule) {
  if (rule.has_max_num_versions()) return Rule::MaxVersions(std::max(rule.max_num_versions(), 0));
  if (rule.has_max_age()) {
    const int64_t seconds = std::clamp(rule.max_age().seconds(), -kLongestAgeSeconds, kLongestAgeSeconds);
    return Rule::MaxAge(seconds * 1s + rule.max_age().nanos() / 1000 * 1us);
  }
  if (!rule.has_union_() && !rule.has_intersection()) return {};
  Rule whole{.kind = rule.has_union_() ? Rule::Kind::kUnion : Rule::Kind::kIntersection};
  for (const admin::GcRule& member : rule.has_union_() ? rule.union_().rules() : rule.intersection().rules()) {
    whole.members.push_back(ToRule(member));
  }
  return whole;
}

void FillRule(admin::GcRule& proto, const Rule& rule) {
  if (rule.kind == Rule::Kind::kMaxVersions) proto.set_max_num_versions(std::min<uint32_t>(rule.versions, INT32_MAX));
  if (rule.kind == Rule::Kind::kMaxAge) *proto.mutable_max_age() = ToProto(rule.age);
  for (const Rule& member : rule.members) {
    const bool is_union = rule.kind == Rule::Kind::kUnion;
    FillRule(is_union ? *proto.mutable_union_()->add_rules() : *proto.mutable_intersection()->add_rules(), member);
  }
}

absl::StatusOr<Aggregate> ToAggregate(const admin::Type& type) {
  if (type.kind_case() == admin::Type::KIND_NOT_SET) return Aggregate::kNone;
  if (!type.has_aggregate_type()) return Invalid("its value_type must be an aggregate, or be left out");
  const admin::Type::Aggregate& aggregate = type.aggregate_type();
  if (aggregate.has_hllpp_unique_count()) return absl::UnimplementedError("Tabletop has no HLL++; use sum, min or max");
  const admin::Type& input = aggregate.input_type();
  if (!input.has_int64_type() || input.int64_type().encoding().has_ordered_code_bytes()) {
    return Invalid("its aggregate's input_type must be a big-endian Int64");
  }
  if (aggregate.has_sum()) return Aggregate::kSum;
  if (aggregate.has_min()) return Aggregate::kMin;
  if (aggregate.has_max()) return Aggregate::kMax;
  return Invalid("its aggregate is of no kind; choose sum, min or max");
}

void FillAggregate(admin::Type::Aggregate& proto, Aggregate aggregate) {
  proto.mutable_input_type()->mutable_int64_type()->mutable_encoding()->mutable_big_endian_bytes();
  *proto.mutable_state_type() = proto.input_type();
  if (aggregate == Aggregate::kSum) proto.mutable_sum();
  if (aggregate == Aggregate::kMin) proto.mutable_min();
  if (aggregate == Aggregate::kMax) proto.mutable_max();
}

// With no mask, it sets the rule.
absl::StatusOr<Family> Updated(Family family, const Modification& modification) {
  const auto& paths = modification.update_mask().paths();
  admin::ColumnFamily update = modification.update();
  if (std::ranges::count(paths, "value_type") == 0) update.clear_value_type();
  ASSIGN_OR_RETURN(const Family given, ToFamily(family.name, update));
  if (paths.empty()) family.rule = given.rule;
  for (const std::string& path : paths) {
    if (path == "gc_rule") {
      family.rule = given.rule;
    } else if (path == "value_type") {
      family.aggregate = given.aggregate;  // The master refuses a change.
    } else {
      return Invalid("update_mask has {}; a column family has gc_rule and value_type", Cite(path));
    }
  }
  return family;
}

absl::StatusOr<client::Alteration> ToAlteration(const Modification& modification, Schema& schema) {
  const std::string& name = modification.id();
  if (modification.has_create()) {
    ASSIGN_OR_RETURN(const Family family, ToFamily(name, modification.create()));
    schema.families.push_back(family);
    return client::AddFamily{family};
  }
  if (modification.has_update()) {
    ASSIGN_OR_RETURN(const Family* old, schema.Require(name));
    ASSIGN_OR_RETURN(const Family family, Updated(*old, modification));
    *std::ranges::find(schema.families, name, &Family::name) = family;
    return client::ChangeFamily{family};
  }
  if (!modification.drop()) return Invalid("column family {}: say whether to create, update or drop it", Cite(name));
  schema.Drop(name);
  return client::DropFamily{name};
}

}  // namespace

absl::StatusOr<Family> ToFamily(const std::string& name, const admin::ColumnFamily& family) {
  const std::string place = "column family " + Cite(name);
  if (const ByteCount size = family.gc_rule().ByteSizeLong(); size > kMaxRuleSize) {
    return Invalid("{}: its rule has {} bytes; the limit is {}", place, size, kMaxRuleSize);
  }
  const absl::StatusOr<Aggregate> aggregate = ToAggregate(family.value_type());
  if (!aggregate.ok()) return At(place, aggregate.status());
  return Family{.name = name, .rule = ToRule(family.gc_rule()), .aggregate = *aggregate};
}

admin::ColumnFamily ToProto(const Family& family) {
  admin::ColumnFamily proto;
  if (family.rule != Rule()) FillRule(*proto.mutable_gc_rule(), family.rule);
  if (family.aggregate != Aggregate::kNone) {
    FillAggregate(*proto.mutable_value_type()->mutable_aggregate_type(), family.aggregate);
  }
  return proto;
}

absl::StatusOr<std::vector<client::Alteration>> ToAlterations(const admin::ModifyColumnFamiliesRequest& request,
                                                              Schema schema) {
  std::vector<client::Alteration> alterations;
  for (const Modification& modification : request.modifications()) {
    ASSIGN_OR_RETURN(alterations.emplace_back(), ToAlteration(modification, schema));
  }
  return alterations;
}

}  // namespace tabletop::gateway
