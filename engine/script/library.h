#pragma once

#include <lua.hpp>

namespace tabletop::script {

// Gives a new state its globals: the parts of Lua's library that reach nothing outside, give the same result
// everywhere, and can be made to pay the Meter for their work. It lacks pcall and math.random, which are the
// sandbox's and the verbs' to add.
void OpenLibrary(lua_State* lua);

}  // namespace tabletop::script
