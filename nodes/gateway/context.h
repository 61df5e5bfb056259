#pragma once

#include "nodes/client/admin.h"
#include "nodes/gateway/api.h"
#include "nodes/gateway/call.h"
#include "nodes/gateway/granularities.h"

namespace tabletop::gateway {

// What a method works with. One that gives a message answers with that; one that gives a status sends its own.
struct Context {
  Call& call;
  client::Client& client;  // It acts as the caller.
  Granularities& granularities;

  Env& env() const { return client.env(); }
  Task<absl::StatusOr<client::TableInfo>> Describe(std::string table) const {
    co_return co_await client::Admin(client).DescribeTable(std::move(table), call.Deadline());
  }
};

}  // namespace tabletop::gateway
