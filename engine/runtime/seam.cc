#include "engine/runtime/seam.h"

#include <array>

namespace tabletop {
namespace {

// Filled before main, and constant from then on.
std::vector<std::string_view>& Sites(SiteKind kind) {
  static std::array<std::vector<std::string_view>, 3> sites;
  return sites[static_cast<size_t>(kind)];
}

}  // namespace

const std::vector<std::string_view>& DeclaredSites(SiteKind kind) { return Sites(kind); }

std::string_view seam::Declare(SiteKind kind, std::string_view name) {
  std::vector<std::string_view>& sites = Sites(kind);
  sites.insert(std::ranges::lower_bound(sites, name), name);
  return name;
}

}  // namespace tabletop
