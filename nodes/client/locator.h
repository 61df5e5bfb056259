#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/rpc/endpoint.h"
#include "nodes/client/descriptor.h"
#include "nodes/client/settings.h"
#include "nodes/client/shared_calls.h"
#include "nodes/client/spot.h"
#include "nodes/lock/client/client.h"

namespace tabletop::client {

// Finds a row's server, and remembers what it learns. What it remembers is only a hint: servers turn away rows that
// are not theirs. With nothing cached it takes three round trips: the lock cell, the root and METADATA. Calls that
// lack the same knowledge wait for one lookup.
class Locator {
 public:
  struct Route {
    TableId table;
    Address server;
  };

  Locator(rpc::Endpoint& endpoint, lock::Client& cell, const Settings& settings);

  Env& env() const { return endpoint_.env(); }
  const Settings& settings() const { return settings_; }

  // Null unless it is in the cache.
  const Route* Cached(std::string_view table, Spot spot) const;
  // One try, down from whichever level is cached. NOT_FOUND only if there is no such table.
  Task<absl::StatusOr<Route>> Locate(std::string_view table, Spot spot, Duration timeout);
  // Forgets that `server` has the spot.
  void Forget(std::string_view table, Spot spot, Address server);
  // Forgets that the name stands for the table `id`, and where its tablets were.
  void ForgetTable(std::string_view table, TableId id);

 private:
  struct Entry {
    KeyRange range;
    Route route;
  };
  struct Table {
    TableId id;
    std::map<std::string, Entry, std::less<>> by_start;  // No two overlap.

    const Entry* Find(Spot spot) const;
    void Learn(const Descriptor& tablet);
  };
  struct Page {
    std::vector<Descriptor> tablets;
    std::optional<std::string> resume;
  };
  using Found = absl::StatusOr<std::shared_ptr<const std::vector<Descriptor>>>;

  const Entry* Find(std::string_view table, Spot spot) const;
  Task<absl::StatusOr<Entry>> LocateEntry(std::string_view table, Spot spot, Duration timeout);

  Task<absl::StatusOr<TableId>> FindTable(std::string_view name);
  Task<absl::StatusOr<TableId>> AskForTable(std::string_view name);
  Task<absl::StatusOr<TableId>> ReadTableId(std::string name);

  // Each gives descriptors from the spot's onwards, and has cached them.
  Task<Found> LookUpRoot();
  Task<Found> LookUp(std::string_view table, TableId id, Spot spot, Duration timeout, bool& shared);
  Task<Found> ReadRoot();
  Task<Found> ReadIndex(std::string table, TableId id, KeyRange keys, std::string read_ahead, Duration timeout);
  Task<absl::StatusOr<Page>> ReadPage(std::string_view index, KeyRange keys, Duration timeout);
  Found Learn(std::string_view table, std::vector<Descriptor> tablets);

  rpc::Endpoint& endpoint_;
  lock::Client& cell_;
  const Settings& settings_;
  std::map<std::string, Table, std::less<>> tables_;
  SharedCalls<absl::StatusOr<TableId>> table_reads_{env()};
  SharedCalls<Found> lookups_{env()};
};

}  // namespace tabletop::client
