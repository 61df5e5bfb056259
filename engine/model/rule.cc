#include "engine/model/rule.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/model/limits.h"

namespace tabletop {
namespace {

absl::Status CheckRule(const Rule& rule, size_t& parts) {
  if (++parts > kMaxRuleParts) {
    return absl::InvalidArgumentError(fmt::format("its rule has more than {} parts; simplify it", kMaxRuleParts));
  }
  if (rule.kind > Rule::Kind::kIntersection) return absl::InvalidArgumentError("its rule is of an unknown kind");
  if (rule.kind == Rule::Kind::kMaxVersions && rule.versions == 0) {
    return absl::InvalidArgumentError("its rule keeps 0 versions; keep 1 or more");
  }
  if (rule.kind == Rule::Kind::kMaxAge && rule.age < 1ms) {
    return absl::InvalidArgumentError(
        fmt::format("its rule has an age of {}; give 1ms or more", FormatDuration(rule.age)));
  }
  if (rule.members.empty() == (rule.kind >= Rule::Kind::kUnion)) {
    return absl::InvalidArgumentError("in its rule, unions and intersections need members, and nothing else has any");
  }
  for (const Rule& member : rule.members) RETURN_IF_ERROR(CheckRule(member, parts));
  return absl::OkStatus();
}

}  // namespace

bool Rule::Collects(uint64_t newer, Timestamp timestamp, Timestamp horizon) const {
  const auto collects = [&](const Rule& member) { return member.Collects(newer, timestamp, horizon); };
  switch (kind) {
    case Kind::kKeepAll:
      return false;
    case Kind::kMaxVersions:
      return newer >= versions;
    case Kind::kMaxAge:
      return timestamp < horizon - age / 1us;
    case Kind::kUnion:
      return std::ranges::any_of(members, collects);
    case Kind::kIntersection:
      return std::ranges::all_of(members, collects);
  }
  return false;
}

bool Rule::Uses(Kind wanted) const {
  return kind == wanted || std::ranges::any_of(members, [&](const Rule& member) { return member.Uses(wanted); });
}

absl::Status Validate(const Rule& rule) {
  size_t parts = 0;
  return CheckRule(rule, parts);
}

}  // namespace tabletop
