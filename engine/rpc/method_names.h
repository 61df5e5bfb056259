// A message carries only a hash of its request's name. Traces turn that back into the name.
#pragma once

#include <string_view>

#include "engine/rpc/frame.h"

namespace tabletop::rpc {

// Empty unless some service in this program serves it.
std::string_view NameOf(MethodId method);

constexpr std::string_view NameOf(Header::Kind kind) {
  constexpr std::string_view kNames[] = {"request", "reply", "error", "one-way"};
  return kNames[static_cast<size_t>(kind)];
}

MethodId DeclareMethod(MethodId method, std::string_view name);

// kMethodOf, which also makes the name known before main.
template <typename Request>
inline const MethodId kDeclaredMethod = DeclareMethod(kMethodOf<Request>, Request::kName);

}  // namespace tabletop::rpc
