#pragma once

#include <map>
#include <string>

#include "nodes/client/admin.h"

namespace tabletop::gateway {

// A table's timestamps are multiples of one of these.
inline constexpr Timestamp kMillis = 1000;
inline constexpr Timestamp kMicros = 1;

// A table keeps its granularity among its notes.
Timestamp GranularityOf(const client::TableInfo& table);
void SetGranularity(client::TableSpec& table, Timestamp granularity);

// Tables' granularities, each remembered for a second at most. One changes only if its table is made again.
class Granularities {
 public:
  Task<absl::StatusOr<Timestamp>> Find(client::Client& client, const std::string& table, Time deadline);
  void Forget(const std::string& table) { known_.erase(table); }

 private:
  std::map<std::string, Timestamp> known_;
  Time expiry_;
};

}  // namespace tabletop::gateway
