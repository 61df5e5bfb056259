#include "engine/script/searches.h"

#include <absl/strings/ascii.h>

#include "engine/script/arguments.h"
#include "engine/script/matcher.h"

namespace tabletop::script {
namespace {

// Lua counts from 1, or back from the end. The offset may lie past the subject.
size_t StartAt(lua_State* lua, int index, std::string_view subject) {
  const lua_Integer place = luaL_optinteger(lua, index, 1);
  if (place >= 0) return std::max<lua_Integer>(place, 1) - 1;
  return std::max<lua_Integer>(std::ssize(subject) + place, 0);
}

int PushNoMatch(lua_State* lua) {
  luaL_pushfail(lua);
  return 1;
}

int PushBounds(lua_State* lua, Matcher::Match match) {
  lua_pushinteger(lua, static_cast<lua_Integer>(match.start) + 1);
  lua_pushinteger(lua, static_cast<lua_Integer>(match.end));
  return 2;
}

int FindPlain(lua_State* lua, std::string_view subject, std::string_view text, size_t from) {
  for (size_t at = from; at <= subject.size(); ++at) {
    const size_t candidate = std::min(subject.find(text.substr(0, 1), at), subject.size());
    Meter::Of(lua).SpendBytes(static_cast<int64_t>(candidate - at + text.size()) + Meter::kBytesPerInstruction / 2);
    at = candidate;
    if (subject.substr(at).starts_with(text)) return PushBounds(lua, {at, at + text.size()});
  }
  return PushNoMatch(lua);
}

// Its upvalues are the subject, the pattern, where to go on from, and whether a match has ended there.
int NextMatch(lua_State* lua) {
  const auto from = static_cast<size_t>(lua_tointeger(lua, lua_upvalueindex(3)));
  Matcher matcher(lua, StringAt(lua, lua_upvalueindex(1)), StringAt(lua, lua_upvalueindex(2)), /*may_anchor=*/false);
  const auto match = matcher.Search(from, lua_toboolean(lua, lua_upvalueindex(4)) ? std::optional(from) : std::nullopt);
  if (!match) return 0;
  lua_pushinteger(lua, static_cast<lua_Integer>(match->end));
  lua_replace(lua, lua_upvalueindex(3));
  lua_pushboolean(lua, true);
  lua_replace(lua, lua_upvalueindex(4));
  return matcher.PushCaptures();
}

constexpr int kReplacement = 3;  // Of gsub's arguments.

void Append(luaL_Buffer& result, std::string_view bytes) { luaL_addlstring(&result, bytes.data(), bytes.size()); }

void AppendExpansion(lua_State* lua, luaL_Buffer& result, const Matcher& matcher, std::string_view matched) {
  std::string_view rest = StringAt(lua, kReplacement);
  for (size_t escape = rest.find('%'); escape != std::string_view::npos; escape = rest.find('%')) {
    Meter::Of(lua).Spend(1);
    Append(result, rest.substr(0, escape));
    const char letter = escape + 1 < rest.size() ? rest[escape + 1] : '\0';
    if (letter == '%' || letter == '0') {
      Append(result, letter == '%' ? "%" : matched);
    } else if (!absl::ascii_isdigit(letter)) {
      luaL_error(lua, "invalid use of '%%' in replacement string");
    } else if (letter - '0' > std::max(matcher.captures(), 1)) {
      luaL_error(lua, "invalid capture index %%%c in replacement string", letter);
    } else {
      matcher.PushCapture(letter - '1');
      luaL_addvalue(&result);
    }
    rest.remove_prefix(escape + 2);
  }
  Append(result, rest);
}

void AppendReplacement(lua_State* lua, luaL_Buffer& result, const Matcher& matcher, std::string_view matched) {
  if (lua_isstring(lua, kReplacement)) return AppendExpansion(lua, result, matcher, matched);
  if (lua_istable(lua, kReplacement)) {
    matcher.PushCapture(0);
    lua_gettable(lua, kReplacement);
  } else {
    lua_pushvalue(lua, kReplacement);
    lua_call(lua, matcher.PushCaptures(), 1);
  }
  if (lua_isstring(lua, -1)) return luaL_addvalue(&result);
  if (lua_toboolean(lua, -1)) luaL_error(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
  lua_pop(lua, 1);
  Append(result, matched);
}

}  // namespace

int StringFind(lua_State* lua) {
  const std::string_view subject = StringAt(lua, 1);
  const std::string_view pattern = StringAt(lua, 2);
  const size_t from = StartAt(lua, 3, subject);
  if (lua_toboolean(lua, 4) || pattern.find_first_of("^$*+?.([%-") == std::string_view::npos) {
    return FindPlain(lua, subject, pattern, from);
  }
  Matcher matcher(lua, subject, pattern, /*may_anchor=*/true);
  const auto match = matcher.Search(from);
  if (!match) return PushNoMatch(lua);
  const int bounds = PushBounds(lua, *match);
  return bounds + (matcher.captures() > 0 ? matcher.PushCaptures() : 0);
}

int StringMatch(lua_State* lua) {
  const std::string_view subject = StringAt(lua, 1);
  Matcher matcher(lua, subject, StringAt(lua, 2), /*may_anchor=*/true);
  return matcher.Search(StartAt(lua, 3, subject)) ? matcher.PushCaptures() : PushNoMatch(lua);
}

int StringGmatch(lua_State* lua) {
  const size_t from = StartAt(lua, 3, StringAt(lua, 1));
  StringAt(lua, 2);
  lua_settop(lua, 2);
  lua_pushinteger(lua, static_cast<lua_Integer>(from));
  lua_pushboolean(lua, false);
  lua_pushcclosure(lua, NextMatch, 4);
  return 1;
}

int StringGsub(lua_State* lua) {
  const std::string_view subject = StringAt(lua, 1);
  Matcher matcher(lua, subject, StringAt(lua, 2), /*may_anchor=*/true);
  const bool usable =
      lua_isstring(lua, kReplacement) || lua_istable(lua, kReplacement) || lua_isfunction(lua, kReplacement);
  luaL_argexpected(lua, usable, kReplacement, "string/function/table");
  const lua_Integer most = std::min(luaL_optinteger(lua, 4, LUA_MAXINTEGER), matcher.anchored() ? 1 : LUA_MAXINTEGER);

  luaL_Buffer result;
  luaL_buffinit(lua, &result);
  std::optional<size_t> done;  // Where the last match ended.
  lua_Integer count = 0;
  for (; count < most; ++count) {
    const auto match = matcher.Search(done.value_or(0), done);
    if (!match) break;
    Append(result, subject.substr(done.value_or(0), match->start - done.value_or(0)));
    AppendReplacement(lua, result, matcher, subject.substr(match->start, match->end - match->start));
    done = match->end;
  }
  Append(result, subject.substr(done.value_or(0)));
  luaL_pushresult(&result);
  lua_pushinteger(lua, count);
  return 2;
}

}  // namespace tabletop::script
