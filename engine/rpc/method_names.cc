#include "engine/rpc/method_names.h"

#include <map>

namespace tabletop::rpc {
namespace {

// Filled before main, and constant from then on.
std::map<MethodId, std::string_view>& MethodNames() {
  static std::map<MethodId, std::string_view> names;
  return names;
}

}  // namespace

std::string_view NameOf(MethodId method) { return MethodNames().contains(method) ? MethodNames().at(method) : ""; }

MethodId DeclareMethod(MethodId method, std::string_view name) {
  MethodNames().emplace(method, name);
  return method;
}

}  // namespace tabletop::rpc
