#include "engine/model/schema.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "engine/model/limits.h"
#include "engine/runtime/describe.h"
#include "engine/runtime/setting.h"

namespace tabletop {
namespace {

bool IsFamilyName(std::string_view name) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; };
  return !name.empty() && name.size() <= kMaxFamilyNameSize && std::ranges::all_of(name, allowed);
}

// Enough of a name to recognise it, however long it is.
std::string QuoteFamily(std::string_view name) { return Quote(name.substr(0, kMaxFamilyNameSize + 1)); }

absl::Status CheckGroup(const LocalityGroup& group, const Schema& schema) {
  const auto refuse = [&](std::string_view cause) {
    return absl::InvalidArgumentError(fmt::format("locality group {}: {}", QuoteFamily(group.name), cause));
  };
  if (!group.name.empty() && !IsFamilyName(group.name)) {
    return refuse(fmt::format("a name is up to {} letters, digits, '-', '_' and '.'", kMaxFamilyNameSize));
  }
  if (&schema.Group(group.name) != &group) return refuse("another group has that name");
  if (group.block_size > kMaxBlockSize) {
    return refuse(
        fmt::format("its blocks have {} bytes; the limit is {}", group.block_size, FormatBytes(kMaxBlockSize)));
  }
  if (group.compression > Compression::kZstd) return refuse("its compression is unknown; choose none, LZ4 or zstd");
  if (group.zstd_level < -7 || group.zstd_level > 19) {
    return refuse(fmt::format("zstd has no level {}; choose one from -7 to 19", group.zstd_level));
  }
  if (group.long_range && group.compression != Compression::kZstd) {
    return refuse("only zstd has long-range matching; choose it as the compression");
  }
  return absl::OkStatus();
}

}  // namespace

const Family* Schema::Find(std::string_view name) const {
  const auto found = std::ranges::find(families, name, &Family::name);
  return found == families.end() ? nullptr : &*found;
}

const Family* Schema::Find(FamilyId id) const {
  const auto found = std::ranges::find(families, id, &Family::id);
  return found == families.end() ? nullptr : &*found;
}

absl::StatusOr<const Family*> Schema::Require(std::string_view name) const {
  if (const Family* family = Find(name)) return family;
  std::vector<std::string_view> known;
  known.reserve(families.size());
  for (const Family& family : families) known.push_back(family.name);
  return absl::NotFoundError(
      fmt::format("the table has no column family {}{}", QuoteFamily(name),
                  known.empty() ? "; create one first" : Suggest(name.substr(0, kMaxFamilyNameSize), known)));
}

const LocalityGroup& Schema::Group(std::string_view name) const {
  static const LocalityGroup kDefault;
  const auto found = std::ranges::find(groups, name, &LocalityGroup::name);
  if (found != groups.end()) return *found;
  return name.empty() ? kDefault : Group("");
}

FamilyId Schema::NextFamilyId() const {
  FamilyId last = last_dropped;
  for (const Family& family : families) last = std::max(last, family.id);
  return last.Next();
}

void Schema::Drop(std::string_view name) {
  const auto found = std::ranges::find(families, name, &Family::name);
  if (found == families.end()) return;
  last_dropped = std::max(last_dropped, found->id);
  families.erase(found);
}

absl::Status Validate(const Schema& schema) {
  if (schema.groups.size() > kMaxGroups) {
    return absl::InvalidArgumentError(
        fmt::format("the table has {} locality groups; the limit is {}", schema.groups.size(), kMaxGroups));
  }
  for (const LocalityGroup& group : schema.groups) RETURN_IF_ERROR(CheckGroup(group, schema));
  if (schema.families.size() > kMaxFamilies) {
    return absl::InvalidArgumentError(
        fmt::format("the table has {} column families; the limit is {}", schema.families.size(), kMaxFamilies));
  }
  for (const Family& family : schema.families) {
    const auto refuse = [&](std::string_view cause) {
      return absl::InvalidArgumentError(fmt::format("column family {}: {}", QuoteFamily(family.name), cause));
    };
    if (!IsFamilyName(family.name)) {
      return refuse(fmt::format("a name is 1 to {} letters, digits, '-', '_' and '.'", kMaxFamilyNameSize));
    }
    if (schema.Find(family.name) != &family) return refuse("another family has that name");
    if (!family.id || schema.Find(family.id) != &family) return refuse("it needs a nonzero id of its own");
    if (const absl::Status status = Validate(family.rule); !status.ok()) return refuse(MessageOf(status));
    if (family.aggregate > Aggregate::kMax) return refuse("its aggregate is unknown; choose sum, min or max");
    if (schema.Group(family.group).name != family.group) {
      return refuse(fmt::format("the table has no locality group {}; create it first", QuoteFamily(family.group)));
    }
  }
  return absl::OkStatus();
}

}  // namespace tabletop
