// Powers and logarithms that are the same on every CPU, as libm's are not. They are good to about 12 digits.
#pragma once

#include <lua.hpp>

namespace tabletop::script {

int MathExp(lua_State* lua);
int MathLog(lua_State* lua);

// Lua's `^` calls libm, even as it compiles. So the source's `x ^ y` is rewritten as `x ^ '' ^ y`, and this is
// the strings' __pow, with one upvalue. Its first call keeps y there and gives '' again; its second gives the power.
int PowerInTwoCalls(lua_State* lua);

}  // namespace tabletop::script
