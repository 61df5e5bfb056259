#include "engine/script/verbs.h"

#include <cmath>

#include "engine/model/limits.h"
#include "engine/runtime/describe.h"
#include "engine/script/arguments.h"
#include "engine/script/meter.h"

namespace tabletop::script {
namespace {

// What each piece of output pays besides its bytes, whether or not an earlier row has made room for it already.
constexpr int64_t kOutputInstructions = 8;
constexpr ByteCount kOutputMemory = 160;

constexpr size_t kLongestQualifier = 64;  // In an error.

// Each verb's first upvalue is the Visit.
Visit& VisitOf(lua_State* lua) {
  PayForCall(lua);
  return *static_cast<Visit*>(lua_touserdata(lua, lua_upvalueindex(1)));
}

void PayForOutput(lua_State* lua, ByteCount bytes) {
  Meter::Of(lua).Spend(kOutputInstructions);
  Meter::Of(lua).Reserve(kOutputMemory + bytes);
}

// Reading arguments.

std::string WordAt(lua_State* lua, int index) {
  const std::string_view word = StringAt(lua, index);
  if (word.size() > kMaxWordSize) luaL_argerror(lua, index, ("longer than " + FormatBytes(kMaxWordSize)).c_str());
  Meter::Of(lua).Reserve(word.size());
  return std::string(word);
}

// A string counts as the number that it spells. Zero has one sign, so that equal numbers look the same.
Number NumberAt(lua_State* lua, int index) {
  if (lua_type(lua, index) == LUA_TSTRING && lua_isnumber(lua, index)) {
    lua_stringtonumber(lua, lua_tostring(lua, index));
    lua_replace(lua, index);
  }
  if (lua_isinteger(lua, index)) return int64_t{lua_tointeger(lua, index)};
  const double real = luaL_checknumber(lua, index);
  luaL_argcheck(lua, std::abs(real) <= kLargestNumber, index, "not a number between -1e280 and 1e280");
  return real + 0.0;
}

double AsFloat(Number number) {
  return std::visit([](auto x) { return static_cast<double>(x); }, number);
}

// The name comes first, and the key last. A key that is nil is likelier a missing cell than a wish for no key, and one
// that is a number may be the second result of the call before it.
Heading HeadingAt(lua_State* lua, int key, Kind kind) {
  PayForOutput(lua, 0);
  luaL_argcheck(lua, lua_type(lua, key) != LUA_TNUMBER, key,
                "a key must be a string; if this number is the second result of a call such as string.unpack, put that "
                "call in parentheses, and otherwise use tostring");
  return {WordAt(lua, 1), lua_isnone(lua, key) ? std::nullopt : std::optional(WordAt(lua, key)), kind};
}

// The family and the qualifier.
std::pair<std::string_view, std::string_view> ColumnAt(lua_State* lua, int index) {
  const std::string_view column = StringAt(lua, index);
  const size_t colon = column.find(':');
  luaL_argcheck(lua, colon != std::string_view::npos, index, "write a column as family:qualifier");
  return {column.substr(0, colon), column.substr(colon + 1)};
}

// The row's functions may be called with a dot or with a colon.
int FirstArgument(lua_State* lua) { return lua_istable(lua, 1) ? 2 : 1; }

// The row.

// The error is a plain read's, so it tells no more of the families that the caller may not read.
void CheckFamily(lua_State* lua, const Schema* schema, std::string_view name) {
  if (schema == nullptr) return;
  Meter::Of(lua).SpendBytes(4 * std::ssize(schema->families));
  if (schema->Find(name) != nullptr) return;
  // The search for a suggestion compares each letter of the name with each of every family's.
  const int64_t letters = std::ssize(name.substr(0, kMaxFamilyNameSize)) + 1;
  for (const Family& family : schema->families) Meter::Of(lua).SpendBytes(4 * letters * std::ssize(family.name));
  luaL_error(lua, "%s", std::string(MessageOf(schema->Require(name).status())).c_str());
}

// The newest of the column that the caller names, or null.
const Cell* FindCell(lua_State* lua) {
  const Visit& visit = VisitOf(lua);
  const Row& row = *visit.row;
  const auto [family, qualifier] = ColumnAt(lua, FirstArgument(lua));
  const Cell* cell = row.Find(family, qualifier);
  const int64_t passed = cell == nullptr ? std::ssize(row.cells) : cell - row.cells.data();
  Meter::Of(lua).SpendBytes(passed * (4 + std::ssize(qualifier)));
  if (cell == nullptr) CheckFamily(lua, visit.schema, family);
  return cell;
}

int RowGet(lua_State* lua) {
  if (const Cell* cell = FindCell(lua)) {
    PushString(lua, cell->value);
  } else {
    lua_pushnil(lua);
  }
  return 1;
}

int RowCounter(lua_State* lua) {
  const Cell* cell = FindCell(lua);
  if (cell == nullptr) {
    lua_pushnil(lua);
    return 1;
  }
  const absl::StatusOr<int64_t> count = DecodeCounter(cell->value);
  if (!count.ok()) {
    const std::string column = Quote(cell->family + ":" + cell->qualifier.substr(0, kLongestQualifier));
    return luaL_error(lua, "%s: %s", column.c_str(), std::string(MessageOf(count.status())).c_str());
  }
  lua_pushinteger(lua, *count);
  return 1;
}

// Its other upvalues are the family, if one was named, and how many cells it has passed.
int NextCell(lua_State* lua) {
  const std::vector<Cell>& cells = VisitOf(lua).row->cells;
  const bool all = lua_isnil(lua, lua_upvalueindex(2));
  for (lua_Integer at = lua_tointeger(lua, lua_upvalueindex(3)); at < std::ssize(cells); ++at) {
    Meter::Of(lua).Spend(1);
    const Cell& cell = cells[at];
    if (!all && cell.family != StringAt(lua, lua_upvalueindex(2))) continue;
    lua_pushinteger(lua, at + 1);
    lua_replace(lua, lua_upvalueindex(3));
    PushString(lua, cell.family);
    PushString(lua, cell.qualifier);
    PushString(lua, cell.value);
    lua_pushinteger(lua, cell.timestamp);
    return 4;
  }
  return 0;
}

int RowCells(lua_State* lua) {
  Visit& visit = VisitOf(lua);
  const int family = FirstArgument(lua);
  if (!lua_isnoneornil(lua, family)) {
    luaL_checktype(lua, family, LUA_TSTRING);
    CheckFamily(lua, visit.schema, StringAt(lua, family));
  }
  lua_settop(lua, family);
  lua_pushlightuserdata(lua, &visit);
  lua_pushvalue(lua, family);
  lua_pushinteger(lua, 0);
  lua_pushcclosure(lua, NextCell, 3);
  return 1;
}

int MathRandom(lua_State* lua) {
  Random& random = VisitOf(lua).random;
  const int bounds = lua_gettop(lua);
  if (bounds == 0) {
    lua_pushnumber(lua, random.Fraction());
    return 1;
  }
  const lua_Integer low = bounds == 1 ? 1 : luaL_checkinteger(lua, 1);
  const lua_Integer high = luaL_checkinteger(lua, bounds);
  luaL_argcheck(lua, low <= high, bounds, "interval is empty");
  const uint64_t choices = static_cast<uint64_t>(high) - low + 1;
  lua_pushinteger(lua, static_cast<lua_Integer>(low + (choices == 0 ? random.Next() : random.Below(choices))));
  return 1;
}

// Output.

int Keep(lua_State* lua) {
  Visit& visit = VisitOf(lua);
  if (lua_gettop(lua) > 0) return luaL_error(lua, "keep takes no arguments; write `if ... then keep() end`");
  if (std::exchange(visit.kept, true)) return 0;
  for (const Cell& cell : visit.row->cells) {
    PayForOutput(lua, cell.Size());
    visit.cells.push_back(cell);
  }
  return 0;
}

int Emit(lua_State* lua) {
  Visit& visit = VisitOf(lua);
  const auto [family, qualifier] = ColumnAt(lua, 1);
  Cell cell{std::string(family), std::string(qualifier), luaL_optinteger(lua, 3, 0), std::string(StringAt(lua, 2))};
  PayForOutput(lua, cell.Size());
  visit.cells.push_back(std::move(cell));
  return 0;
}

int Count(lua_State* lua) {
  Visit& visit = VisitOf(lua);
  visit.summary_size += visit.summary.Add(HeadingAt(lua, 2, Kind::kSum), int64_t{1});
  return 0;
}

int Sum(lua_State* lua) {
  Visit& visit = VisitOf(lua);
  Heading heading = HeadingAt(lua, 3, Kind::kSum);
  visit.summary_size += visit.summary.Add(std::move(heading), NumberAt(lua, 2));
  return 0;
}

int Top(lua_State* lua) {
  Visit& visit = VisitOf(lua);
  Heading heading = HeadingAt(lua, 5, Kind::kTop);
  const lua_Integer places = luaL_checkinteger(lua, 2);
  if (places < 1 || places > kMaxPlaces) {
    return luaL_argerror(lua, 2, lua_pushfstring(lua, "a top has from 1 to %I places", lua_Integer{kMaxPlaces}));
  }
  Meter::Of(lua).SpendBytes(places);
  heading.places = places;
  visit.summary_size += visit.summary.Rank(std::move(heading), {WordAt(lua, 3), NumberAt(lua, 4)});
  return 0;
}

int Histogram(lua_State* lua) {
  Visit& visit = VisitOf(lua);
  Heading heading = HeadingAt(lua, 4, Kind::kHistogram);
  heading.width = AsFloat(NumberAt(lua, 2));
  luaL_argcheck(lua, heading.width > 0, 2, "the width of a bucket must be positive");
  const double bucket = std::floor(AsFloat(NumberAt(lua, 3)) / heading.width);
  luaL_argcheck(lua, std::abs(bucket) < 0x1p53, 3, "too large for buckets of that width");
  visit.summary_size += visit.summary.Count(std::move(heading), static_cast<int64_t>(bucket));
  return 0;
}

}  // namespace

void OpenVerbs(lua_State* lua, Visit& visit) {
  const auto add_to_top = [&](std::initializer_list<luaL_Reg> functions) {
    for (const luaL_Reg& function : functions) {
      lua_pushlightuserdata(lua, &visit);
      lua_pushcclosure(lua, function.func, 1);
      lua_setfield(lua, -2, function.name);
    }
  };
  lua_pushglobaltable(lua);
  add_to_top({{"keep", Keep}, {"emit", Emit}, {"count", Count}, {"sum", Sum}, {"top", Top}, {"histogram", Histogram}});
  lua_getglobal(lua, "math");
  add_to_top({{"random", MathRandom}});
  lua_createtable(lua, 0, 4);
  add_to_top({{"get", RowGet}, {"counter", RowCounter}, {"cells", RowCells}});
  lua_setglobal(lua, "row");
  lua_pop(lua, 2);
}

void BeginVisit(lua_State* lua, Visit& visit) {
  visit.random = Random(0, visit.row->key);
  visit.cells.clear();
  visit.kept = false;
  lua_getglobal(lua, "row");
  PushString(lua, visit.row->key);
  lua_setfield(lua, -2, "key");
  lua_pop(lua, 1);
}

}  // namespace tabletop::script
