// The API's resource names, and the tables that they stand for. Each instance of each project has tables of its own:
//
//   projects/shop/instances/eu/tables/orders              is stored as   shop.eu.orders
//   projects/tabletop/instances/tabletop/tables/orders    is stored as   orders
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::gateway {

// The id of the project and instance whose tables have plain names, and of every instance's one cluster.
inline constexpr std::string_view kHome = "tabletop";

// Each gives INVALID_ARGUMENT for a name that is not of its kind, and otherwise views its last part.
absl::StatusOr<std::string_view> ProjectIdOf(std::string_view name);
absl::StatusOr<std::string_view> InstanceIdOf(std::string_view name);
// For what lies in an instance's `collection`, such as "clusters".
absl::StatusOr<std::string_view> MemberIdOf(std::string_view name, std::string_view collection);

// The stored name of the table "projects/P/instances/I/tables/T".
absl::StatusOr<std::string> StoredName(std::string_view name);

struct TablePath {
  std::string instance;  // "projects/P/instances/I".
  std::string id;

  std::string name() const { return instance + "/tables/" + id; }
};

// The inverse of StoredName. Nothing for a name that it never gives.
std::optional<TablePath> PathOf(std::string_view stored);

}  // namespace tabletop::gateway
