// Strings, to and from Lua's stack.
#pragma once

#include <lua.hpp>
#include <string_view>

namespace tabletop::script {

// Raises a Lua error unless the argument is a string or a number. The view lasts until the row's end.
inline std::string_view StringAt(lua_State* lua, int index) {
  size_t size = 0;
  const char* bytes = luaL_checklstring(lua, index, &size);
  return {bytes, size};
}

inline void PushString(lua_State* lua, std::string_view bytes) { lua_pushlstring(lua, bytes.data(), bytes.size()); }

}  // namespace tabletop::script
