#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "nodes/client/client.h"
#include "nodes/client/courier.h"

namespace tabletop::client {

struct FirstTry {
  MutateRequest request;
  Locator::Route route;
  Courier::Reply reply = MutateRequest::Reply{};
};

// One call of MutateRows. Nearly every change has a cached route and succeeds at its first try, which needs no
// coroutine. Any other pursues its own row, as a single change does.
class BulkWrite {
 public:
  // It fills in `statuses`, which has one for each change.
  BulkWrite(Client& client, std::string_view table, Time deadline, std::vector<absl::Status>& statuses);
  ~BulkWrite();

  Task<> Run(std::vector<RowChange>& changes);

 private:
  void Begin(size_t index, RowChange& change);
  void Hear(size_t index, Courier::Reply reply);
  Task<> Pursue(size_t index, RowChange& change);
  void End(size_t index);
  // Waits until no more than `most` changes are under way. False if `limit` came first.
  Task<bool> Subside(size_t most, Time limit = kNever);

  Client& client_;
  Env& env_ = client_.env();
  std::string_view table_;
  Time deadline_;
  std::vector<absl::Status>& statuses_;
  std::vector<std::unique_ptr<FirstTry>> tries_;  // Of the changes that are under way and had a route.
  size_t under_way_ = 0;
  Signal ended_{env_};
  Courier courier_;
  Scope pursuits_{env_};
};

}  // namespace tabletop::client
