// string.find, match, gmatch and gsub, as Lua's manual has them, on the Matcher.
#pragma once

#include <lua.hpp>

namespace tabletop::script {

int StringFind(lua_State* lua);
int StringMatch(lua_State* lua);
int StringGmatch(lua_State* lua);
int StringGsub(lua_State* lua);

}  // namespace tabletop::script
