#include "nodes/gateway/methods.h"

#include <map>
#include <type_traits>

#include "engine/rpc/method_names.h"
#include "nodes/gateway/instances.h"
#include "nodes/gateway/policies.h"
#include "nodes/gateway/reads.h"
#include "nodes/gateway/statuses.h"
#include "nodes/gateway/tables.h"
#include "nodes/gateway/writes.h"

namespace tabletop::gateway {
namespace {

template <typename Result, typename Request>
Task<absl::Status> Invoke(Task<Result> (*handler)(const Context&, Request&), const Context& context) {
  google::protobuf::Arena arena;
  Request& request = *google::protobuf::Arena::CreateMessage<Request>(&arena);
  CO_RETURN_IF_ERROR(co_await context.call.Receive(request));
  const Result result = co_await handler(context, request);
  if constexpr (std::is_same_v<Result, absl::Status>) {
    co_return result;
  } else {
    if (result.ok()) context.call.Reply(result->SerializeAsString());
    co_return result.status();
  }
}

Task<absl::Status> Decline(const Context& context) {
  co_return absl::UnimplementedError(fmt::format("Tabletop does not offer {}", Cite(context.call.method())));
}

// `label` must last for ever.
rpc::MethodId Declare(std::string_view label) {
  return rpc::DeclareMethod(static_cast<rpc::MethodId>(HashName(label)), label);
}

#define TT_DATA "/google.bigtable.v2.Bigtable/"
#define TT_TABLES "/google.bigtable.admin.v2.BigtableTableAdmin/"
#define TT_INSTANCES "/google.bigtable.admin.v2.BigtableInstanceAdmin/"
// NOLINTBEGIN(bugprone-macro-parentheses): the literals are joined.
#define TT_METHOD(service, Name)                                                            \
  {                                                                                         \
    service #Name, {                                                                        \
      Declare("cloud." #Name), [](const Context& context) { return Invoke(Name, context); } \
    }                                                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

const std::map<std::string_view, Method> kMethods = {
    TT_METHOD(TT_DATA, ReadRows),
    TT_METHOD(TT_DATA, SampleRowKeys),
    TT_METHOD(TT_DATA, MutateRow),
    TT_METHOD(TT_DATA, MutateRows),
    TT_METHOD(TT_DATA, CheckAndMutateRow),
    TT_METHOD(TT_DATA, ReadModifyWriteRow),
    TT_METHOD(TT_DATA, PingAndWarm),

    TT_METHOD(TT_TABLES, CreateTable),
    TT_METHOD(TT_TABLES, GetTable),
    TT_METHOD(TT_TABLES, ListTables),
    TT_METHOD(TT_TABLES, UpdateTable),
    TT_METHOD(TT_TABLES, DeleteTable),
    TT_METHOD(TT_TABLES, ModifyColumnFamilies),
    TT_METHOD(TT_TABLES, DropRowRange),
    TT_METHOD(TT_TABLES, GenerateConsistencyToken),
    TT_METHOD(TT_TABLES, CheckConsistency),
    TT_METHOD(TT_TABLES, GetIamPolicy),
    TT_METHOD(TT_TABLES, SetIamPolicy),

    TT_METHOD(TT_INSTANCES, CreateInstance),
    TT_METHOD(TT_INSTANCES, GetInstance),
    TT_METHOD(TT_INSTANCES, ListInstances),
    TT_METHOD(TT_INSTANCES, DeleteInstance),
    TT_METHOD(TT_INSTANCES, GetCluster),
    TT_METHOD(TT_INSTANCES, ListClusters),
    TT_METHOD(TT_INSTANCES, GetAppProfile),
    TT_METHOD(TT_INSTANCES, ListAppProfiles),
};
const Method kOtherMethod = {Declare("cloud.Other"), Decline};

#undef TT_METHOD
#undef TT_INSTANCES
#undef TT_TABLES
#undef TT_DATA

}  // namespace

const Method& FindMethod(std::string_view path) {
  const auto found = kMethods.find(path);
  return found == kMethods.end() ? kOtherMethod : found->second;
}

}  // namespace tabletop::gateway
