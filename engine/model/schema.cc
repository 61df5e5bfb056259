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

absl::Status Validate(const Schema& schema) {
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
  }
  return absl::OkStatus();
}

}  // namespace tabletop
