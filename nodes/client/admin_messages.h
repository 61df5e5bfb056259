// What administration asks of the master and of tablet servers.
#pragma once

#include <string_view>

#include "nodes/client/table.h"

namespace tabletop::client {

// From the master. Once it is answered, the server acts on no earlier version of the table.
struct RefreshTableRequest {
  static constexpr std::string_view kName = "tablet.RefreshTable";
  using Reply = Empty;
  TableInfo table;
  TT_FIELDS(table);
};

}  // namespace tabletop::client
