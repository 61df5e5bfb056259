#pragma once

#include <map>
#include <string>
#include <string_view>

#include "engine/rpc/endpoint.h"
#include "nodes/client/descriptor.h"
#include "nodes/client/settings.h"
#include "nodes/lock/client/client.h"

namespace tabletop::client {

// Finds a row's server, and remembers what it learns. What it remembers is only a hint: servers turn away rows that
// are not theirs.
class Locator {
 public:
  struct Route {
    TableId table;
    Address server;
  };

  Locator(rpc::Endpoint& endpoint, lock::Client& cell, const Settings& settings);

  // Null unless it is in the cache.
  const Route* Cached(std::string_view table, std::string_view row) const;
  // One try, down from whichever level is cached. NOT_FOUND only if there is no such table.
  Task<absl::StatusOr<Route>> Locate(std::string_view table, std::string_view row, Duration timeout);
  // Forgets that `server` has the row.
  void Forget(std::string_view table, std::string_view row, Address server);

 private:
  struct Entry {
    KeyRange range;
    Route route;
  };
  struct Table {
    TableId id;
    std::map<std::string, Entry, std::less<>> by_start;  // No two overlap.

    const Entry* Find(std::string_view row) const;
    void Learn(const Descriptor& tablet);
  };

  Task<absl::StatusOr<Table*>> FindTable(std::string_view name);
  Task<absl::StatusOr<std::vector<Descriptor>>> ReadRoot();
  Task<absl::StatusOr<std::vector<Descriptor>>> ReadIndex(TableId table, std::string_view row, Duration timeout);

  rpc::Endpoint& endpoint_;
  lock::Client& cell_;
  const Settings& settings_;
  std::map<std::string, Table, std::less<>> tables_;
};

}  // namespace tabletop::client
