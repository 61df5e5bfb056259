#pragma once

#include <string_view>

#include "engine/rpc/frame.h"
#include "nodes/gateway/context.h"

namespace tabletop::gateway {

struct Method {
  rpc::MethodId id;  // For metrics, which show it as "cloud.ReadRows".
  // Receives the request, and does all but finish the call.
  Task<absl::Status> (*answer)(const Context& context);
};

// For a path that is none of the gateway's, a method that gives UNIMPLEMENTED.
const Method& FindMethod(std::string_view path);

}  // namespace tabletop::gateway
