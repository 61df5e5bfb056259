#include "engine/script/powers.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/runtime/random.h"

namespace tabletop::script {
namespace {

double Exp(double x) { return std::isnan(x) ? x : StableExp(std::clamp(x, -800.0, 800.0)); }

// StableLog is at its best just below 1.
double Log(double x) {
  if (x == 0) return -HUGE_VAL;
  if (x < 0) return NAN;
  if (!std::isfinite(x)) return x;
  int exponent = 0;
  const double mantissa = std::frexp(x, &exponent);
  if (mantissa * std::numbers::sqrt2 > 1) return exponent * std::numbers::ln2 + StableLog(mantissa);
  return (exponent - 1) * std::numbers::ln2 - (mantissa == 0.5 ? 0 : StableLog(0.5 / mantissa));
}

// Small whole powers are exact wherever a float can hold them.
double Power(double base, double exponent) {
  constexpr double kMostSquared = 1024;
  const bool whole = exponent == std::floor(exponent);
  if (whole && std::abs(exponent) <= kMostSquared) {
    double power = 1;
    double square = base;
    for (auto bits = static_cast<int>(std::abs(exponent)); bits > 0; bits /= 2, square *= square) {
      if (bits % 2 == 1) power *= square;
    }
    if (exponent >= 0 || std::isfinite(power)) return exponent >= 0 ? power : 1 / power;
  }
  if (exponent == 0.5) return std::sqrt(base);
  if (base < 0 && !whole) return NAN;
  const double magnitude = std::abs(base) == 1 ? 1 : Exp(exponent * Log(std::abs(base)));
  return base < 0 && exponent / 2 != std::floor(exponent / 2) ? -magnitude : magnitude;
}

double OperandAt(lua_State* lua, int index) {
  if (!lua_isnumber(lua, index))
    luaL_error(lua, "attempt to perform arithmetic on a %s value", luaL_typename(lua, index));
  return lua_tonumber(lua, index);
}

}  // namespace

int MathExp(lua_State* lua) {
  lua_pushnumber(lua, Exp(luaL_checknumber(lua, 1)));
  return 1;
}

int MathLog(lua_State* lua) {
  const double x = luaL_checknumber(lua, 1);
  double log = Log(x);
  if (!lua_isnoneornil(lua, 2)) {
    const double base = luaL_checknumber(lua, 2);
    log /= Log(base);
    if (std::isfinite(log) && Power(base, std::round(log)) == x) log = std::round(log);
  }
  lua_pushnumber(lua, log);
  return 1;
}

int PowerInTwoCalls(lua_State* lua) {
  if (lua_type(lua, 2) == LUA_TSTRING && lua_rawlen(lua, 2) == 0) {
    lua_pushnumber(lua, Power(OperandAt(lua, 1), lua_tonumber(lua, lua_upvalueindex(1))));
  } else {
    lua_pushnumber(lua, OperandAt(lua, 2));
    lua_replace(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, 1);
  }
  return 1;
}

}  // namespace tabletop::script
