#include "nodes/gateway/reach.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "engine/runtime/overloaded.h"

namespace tabletop::gateway {
namespace {

using Families = std::vector<std::string>;

// Clients write one name as `name`, `^name$` or `na\-me`.
Families NameIn(std::string_view pattern) {
  if (pattern.starts_with('^')) pattern.remove_prefix(1);
  if (pattern.ends_with('$')) pattern.remove_suffix(1);
  std::string name;
  for (; !pattern.empty(); pattern.remove_prefix(1)) {
    if (pattern.starts_with("\\-") || pattern.starts_with("\\.") || pattern.starts_with("\\_")) {
      pattern.remove_prefix(1);
    } else if (!absl::ascii_isalnum(pattern[0]) && pattern[0] != '-' && pattern[0] != '_') {
      return {};
    }
    name += pattern[0];
  }
  return name.empty() ? Families() : Families{name};
}

// Whether what it does to one family's cells depends on no other's, and all of it goes on down its chain.
bool KeepsFamiliesApart(const Filter& filter) {
  const auto is_one_of = [&]<typename... Kind>() { return (std::holds_alternative<Kind>(filter.kind) || ...); };
  return !is_one_of.operator()<filters::SkipCells, filters::CellsPerRow, filters::Sink, filters::Chain,
                               filters::Interleave, filters::Conditional>();
}

Families ReachOfChain(const filters::Chain& chain) {
  for (const Filter& member : chain.members) {
    if (Families reach = ReachOf(member); !reach.empty() || !KeepsFamiliesApart(member)) return reach;
  }
  return {};
}

Families ReachOfInterleave(const filters::Interleave& interleave) {
  Families all;
  for (const Filter& member : interleave.members) {
    const Families reach = ReachOf(member);
    if (reach.empty()) return {};
    for (const std::string& family : reach) {
      if (std::ranges::count(all, family) == 0) all.push_back(family);
    }
  }
  return all;
}

}  // namespace

Families ReachOf(const Filter& filter) {
  return std::visit(Overloaded{[](const filters::FamilyRegex& regex) { return NameIn(regex.pattern); },
                               [](const filters::ColumnRange& range) { return Families{range.family}; },
                               [](const filters::Chain& chain) { return ReachOfChain(chain); },
                               [](const filters::Interleave& interleave) { return ReachOfInterleave(interleave); },
                               [](const auto&) { return Families(); }},
                    filter.kind);
}

}  // namespace tabletop::gateway
