// What the tests of the data path share.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>

#include "nodes/client/events.h"
#include "tests/nodes/tables/cluster.h"

namespace tabletop::test {

inline constexpr const char* kT = "t";
inline constexpr const char* kF = Cluster::kFamily;

// Counts the requests of one kind and their replies, for as long as it lives, and lets a test meddle with them.
template <typename Request>
class Tap {
 public:
  explicit Tap(Cluster& cluster) : filters_(cluster.simulator().network().filters()) {
    id_ = filters_.Add([this, cluster_id = cluster.id()](sim::Transit& transit) {
      const std::optional<rpc::Header> header = rpc::ReadHeader(transit.bytes, cluster_id);
      if (!header || header->method != rpc::kMethodOf<Request> || !(IsUser(transit.from) || IsUser(transit.to))) return;
      if (header->kind == rpc::Header::Kind::kRequest) {
        ++requests;
        server = transit.to.address();
        if (on_request) on_request(transit);
      } else {
        largest_reply = std::max(largest_reply, transit.bytes.size());
        if (on_reply) on_reply(transit);
      }
    });
  }
  Tap(const Tap&) = delete;
  ~Tap() { filters_.Remove(id_); }

  int requests = 0;
  size_t largest_reply = 0;
  Address server;  // Where the last request went.
  std::function<void(sim::Transit&)> on_request;
  std::function<void(sim::Transit&)> on_reply;

 private:
  static bool IsUser(const sim::Process& process) { return process.machine().kind() == sim::Machine::Kind::kOutside; }

  sim::Filters<sim::Transit>& filters_;
  sim::FilterId id_;
};

// For a Tap: loses the first of every two messages.
inline auto DropEveryOther() {
  return [drop = false](sim::Transit& transit) mutable { transit.dropped = drop = !drop; };
}

inline std::string KeyOf(int row) { return fmt::format("row{:06}", row); }

inline std::vector<std::string> KeysOf(int first, int end, int stride = 1) {
  std::vector<std::string> keys;
  for (int row = first; row < end; row += stride) keys.push_back(KeyOf(row));
  return keys;
}

inline std::vector<std::string> KeysIn(const absl::StatusOr<std::vector<Row>>& rows) {
  if (!rows.ok()) return {rows.status().ToString()};
  std::vector<std::string> keys;
  for (const Row& row : *rows) keys.push_back(row.key);
  return keys;
}

inline RowChange Writing(std::string row, std::string value, std::string family = kF) {
  return {.row = std::move(row), .mutations = {SetCell{std::move(family), "", kServerTime, std::move(value)}}};
}

inline std::vector<absl::Status> Batch(User& user, std::vector<RowChange> changes) {
  return Await(user.process, user.client.MutateRows(kT, std::move(changes), user.Deadline()));
}

// Gives each row its own key as its value, padded to `size`.
inline void PutAll(Cluster& cluster, const std::vector<std::string>& keys, size_t size = 0) {
  std::vector<RowChange> changes;
  changes.reserve(keys.size());
  for (const std::string& key : keys) changes.push_back(Writing(key, fmt::format("{:<{}}", key, size)));
  EXPECT_THAT(Batch(cluster.user(), std::move(changes)), testing::Each(absl::OkStatus()));
}

// The process that last opened a tablet of a user's table.
inline sim::Process& LastOwner(Cluster& cluster, const EventLog<client::TabletServing>& served) {
  const auto last = std::ranges::find_if(served.entries().rbegin(), served.entries().rend(), [](const auto& entry) {
    return client::LevelOf(entry.event.table) == client::Level::kUser;
  });
  return *cluster.simulator().FindProcess(last->process->address());
}

}  // namespace tabletop::test
