#include "engine/script/library.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "engine/script/arguments.h"
#include "engine/script/internals.h"
#include "engine/script/meter.h"
#include "engine/script/powers.h"
#include "engine/script/searches.h"

namespace tabletop::script {
namespace {

// Tolls: what a function pays before it runs, beyond the lengths of its arguments.

// How many places there are from one to the other, without overflow.
int64_t Between(lua_Integer first, lua_Integer last) {
  return static_cast<int64_t>(std::clamp<__int128_t>(__int128_t{last} - first + 1, 0, INT64_MAX));
}

lua_Integer LengthOfList(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  return static_cast<lua_Integer>(lua_rawlen(lua, 1));
}

void PayToInsert(lua_State* lua) {
  if (lua_gettop(lua) == 3) Meter::Of(lua).Spend(Between(luaL_checkinteger(lua, 2), LengthOfList(lua)));
}

void PayToRemove(lua_State* lua) {
  const lua_Integer length = LengthOfList(lua);
  Meter::Of(lua).Spend(Between(luaL_optinteger(lua, 2, length), length));
}

void PayToMove(lua_State* lua) {
  const int destination = lua_isnoneornil(lua, 5) ? 1 : 5;
  if (lua_istable(lua, destination)) Meter::Of(lua).BeforeNumberKey(destination);
  Meter::Of(lua).Spend(Between(luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3)));
}

// For a function whose optional bounds in a list are the arguments `First` and the next.
template <int First>
void PayForItems(lua_State* lua) {
  const lua_Integer length = LengthOfList(lua);
  Meter::Of(lua).Spend(Between(luaL_optinteger(lua, First, 1), luaL_optinteger(lua, First + 1, length)));
}

// For a function whose second and third arguments are bounds in a string.
void PayForBytes(lua_State* lua) {
  const lua_Integer length = std::ssize(StringAt(lua, 1));
  const auto place = [&](lua_Integer given) { return std::clamp(given < 0 ? length + given + 1 : given, 0LL, length); };
  const lua_Integer first = luaL_optinteger(lua, 2, 1);
  Meter::Of(lua).SpendBytes(Between(place(first), place(luaL_optinteger(lua, 3, first))));
}

// Even the empty string is copied that many times.
void PayToRepeat(lua_State* lua) { Meter::Of(lua).SpendBytes(luaL_checkinteger(lua, 2)); }

// Each letter of the format may be a value.
void PayToPack(lua_State* lua) { Meter::Of(lua).Spend(BytesAt(lua, 1)); }

// Whether `next` will find its answer in the very next slot of the table's array.
bool StepsAlongList(lua_State* lua, int64_t array_slots) {
  const lua_Integer place = lua_isinteger(lua, 2) ? lua_tointeger(lua, 2) : 0;
  if (place >= array_slots || (place <= 0 && !lua_isnoneornil(lua, 2))) return false;
  const bool filled = lua_rawgeti(lua, 1, place + 1) != LUA_TNIL;
  lua_pop(lua, 1);
  return filled;
}

// It may have to pass over any number of slots that have been emptied.
void PayForNext(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  const Slots slots = SlotsOf(lua, 1);
  if (!StepsAlongList(lua, slots.array)) Meter::Of(lua).SpendBytes((slots.array + slots.hash) / 64);
}

// Leaves no argument that would be shown by its address.
void HideAddresses(lua_State* lua) {
  for (int index = 1; index <= lua_gettop(lua); ++index) {
    if (!lua_istable(lua, index) && !lua_isfunction(lua, index)) continue;
    PushString(lua, luaL_typename(lua, index));
    lua_replace(lua, index);
  }
}

void VetFormat(lua_State* lua) {
  constexpr int64_t kConversionCost = 16;
  const std::string_view format = StringAt(lua, 1);
  for (size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 1)) {
    Meter::Of(lua).Spend(kConversionCost);
    at = format.find_first_not_of("-+ #.0123456789", at + 1);
    if (at == std::string_view::npos) break;
    if (format[at] == 'p') luaL_error(lua, "%%p is not available to scripts");
  }
  HideAddresses(lua);
}

// Functions that take the place of Lua's.

// Lua's would give its own `next`, which pays nothing.
int Pairs(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_getfield(lua, LUA_REGISTRYINDEX, "next");
  lua_pushvalue(lua, 1);
  lua_pushnil(lua);
  return 3;
}

// A stable merge sort. Lua's takes its pivots from the clock.
int TableSort(lua_State* lua) {
  constexpr int kOrder = 2;
  constexpr int kCopy = 3;
  Meter& meter = Meter::Of(lua);
  const lua_Integer length = LengthOfList(lua);
  if (!lua_isnoneornil(lua, kOrder)) luaL_checktype(lua, kOrder, LUA_TFUNCTION);
  meter.Spend(length);
  meter.Reserve(2 * length * sizeof(int));
  lua_settop(lua, kOrder);
  lua_createtable(lua, static_cast<int>(length), 0);
  for (lua_Integer place = 1; place <= length; ++place) {
    lua_rawgeti(lua, 1, place);
    lua_rawseti(lua, kCopy, place);
  }

  const auto precedes = [&](int a, int b) {
    lua_pushvalue(lua, kOrder);
    lua_rawgeti(lua, kCopy, a);
    lua_rawgeti(lua, kCopy, b);
    meter.SpendBytes(2 * Meter::kBytesPerInstruction + std::min(BytesAt(lua, -2), BytesAt(lua, -1)));
    const bool natural = lua_isnil(lua, kOrder);
    if (!natural) lua_call(lua, 2, 1);
    const bool verdict = natural ? lua_compare(lua, -2, -1, LUA_OPLT) : lua_toboolean(lua, -1);
    lua_settop(lua, kCopy);
    return verdict;
  };
  // Unlike std::stable_sort, a merge stays in bounds however the script's order contradicts itself.
  std::vector<int> places(length);
  std::vector<int> merged(length);
  std::iota(places.begin(), places.end(), 1);
  for (lua_Integer run = 1; run < length; run *= 2, places.swap(merged)) {
    const auto at = [&](lua_Integer offset) { return places.begin() + std::min(offset, length); };
    for (lua_Integer first = 0; first < length; first += 2 * run) {
      std::ranges::merge(at(first), at(first + run), at(first + run), at(first + 2 * run), &merged[first], precedes);
    }
  }
  for (lua_Integer place = 1; place <= length; ++place) {
    lua_rawgeti(lua, kCopy, places[place - 1]);
    lua_rawseti(lua, 1, place);
  }
  return 0;
}

// The globals' __index, which explains what is missing on purpose.
int MissingGlobal(lua_State* lua) {
  constexpr std::string_view kWithheld[] = {
      "collectgarbage", "coroutine", "debug",        "dofile", "getmetatable", "io",     "load",
      "loadfile",       "os",        "package",      "print",  "rawequal",     "rawget", "rawlen",
      "rawset",         "require",   "setmetatable", "warn",   "xpcall"};
  if (lua_type(lua, 2) != LUA_TSTRING || std::ranges::count(kWithheld, StringAt(lua, 2)) == 0) return 0;
  return luaL_error(lua, "%s is not available to scripts", lua_tostring(lua, 2));
}

struct Member {
  const char* name;
  void (*toll)(lua_State*) = nullptr;
  lua_CFunction own = nullptr;  // In place of Lua's.
  int subjects = 0;             // How many of its first arguments it does not read through.
};

constexpr Member kBase[] = {{"assert", nullptr, nullptr, 1}, {"error"},   {"ipairs"},   {"next", PayForNext},
                            {"pairs", nullptr, Pairs},       {"select"},  {"tonumber"}, {"tostring", HideAddresses},
                            {"type", nullptr, nullptr, 1},   {"_VERSION"}};
constexpr Member kString[] = {{"byte", PayForBytes, nullptr, 1},
                              {"char"},
                              {"find", nullptr, StringFind, 1},
                              {"format", VetFormat},
                              {"gmatch", nullptr, StringGmatch, 1},
                              {"gsub", nullptr, StringGsub},
                              {"len", nullptr, nullptr, 1},
                              {"lower"},
                              {"match", nullptr, StringMatch, 1},
                              {"pack", PayToPack},
                              {"packsize", PayToPack},
                              {"rep", PayToRepeat},
                              {"reverse"},
                              {"sub", nullptr, nullptr, 1},
                              {"unpack", PayToPack, nullptr, 2},
                              {"upper"}};
constexpr Member kTable[] = {
    {"concat", PayForItems<3>}, {"insert", PayToInsert},      {"move", PayToMove},       {"pack"},
    {"remove", PayToRemove},    {"sort", nullptr, TableSort}, {"unpack", PayForItems<2>}};
constexpr Member kMath[] = {{"abs"},
                            {"ceil"},
                            {"exp", nullptr, MathExp},
                            {"floor"},
                            {"fmod"},
                            {"huge"},
                            {"log", nullptr, MathLog},
                            {"max"},
                            {"maxinteger"},
                            {"min"},
                            {"mininteger"},
                            {"modf"},
                            {"pi"},
                            {"sqrt"},
                            {"tointeger"},
                            {"type"},
                            {"ult"}};
constexpr Member kUtf8[] = {{"char"}, {"charpattern"}, {"codepoint", PayForBytes, nullptr, 1}, {"len"}, {"offset"}};

// Its upvalues are a Member and its function.
int CallMember(lua_State* lua) {
  const auto& member = *static_cast<const Member*>(lua_touserdata(lua, lua_upvalueindex(1)));
  PayForCall(lua, member.subjects + 1);
  if (member.toll != nullptr) member.toll(lua);
  return lua_tocfunction(lua, lua_upvalueindex(2))(lua);
}

// Pushes a table of those members of one of Lua's libraries.
void PushMembers(lua_State* lua, lua_CFunction open, std::span<const Member> members) {
  lua_pushcfunction(lua, open);
  lua_call(lua, 0, 1);
  const int original = lua_gettop(lua);
  lua_createtable(lua, 0, static_cast<int>(members.size()));
  for (const Member& member : members) {
    if (member.own != nullptr) {
      lua_pushcfunction(lua, member.own);
    } else {
      lua_getfield(lua, original, member.name);
    }
    if (lua_isfunction(lua, -1)) {
      lua_pushlightuserdata(lua, const_cast<Member*>(&member));
      lua_insert(lua, -2);
      lua_pushcclosure(lua, CallMember, 2);
    }
    lua_setfield(lua, -2, member.name);
  }
  lua_remove(lua, original);
}

}  // namespace

void OpenLibrary(lua_State* lua) {
  PushMembers(lua, luaopen_base, kBase);
  lua_getfield(lua, -1, "next");
  lua_setfield(lua, LUA_REGISTRYINDEX, "next");
  lua_createtable(lua, 0, 1);
  lua_pushcfunction(lua, MissingGlobal);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
  lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
  lua_pushglobaltable(lua);
  lua_setglobal(lua, "_G");

  PushMembers(lua, luaopen_table, kTable);
  lua_setglobal(lua, "table");
  PushMembers(lua, luaopen_math, kMath);
  lua_setglobal(lua, "math");
  PushMembers(lua, luaopen_utf8, kUtf8);
  lua_setglobal(lua, "utf8");
  PushMembers(lua, luaopen_string, kString);
  lua_setglobal(lua, "string");

  // Every string's methods.
  PushString(lua, "");
  lua_getmetatable(lua, -1);
  lua_getglobal(lua, "string");
  lua_setfield(lua, -2, "__index");
  lua_pushnil(lua);
  lua_pushcclosure(lua, PowerInTwoCalls, 1);
  lua_setfield(lua, -2, "__pow");
  lua_pop(lua, 2);
}

}  // namespace tabletop::script
