#include "engine/script/sandbox.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <charconv>
#include <cstring>

#include "engine/runtime/describe.h"
#include "engine/script/arguments.h"
#include "engine/script/internals.h"
#include "engine/script/library.h"
#include "engine/script/source.h"

namespace tabletop::script {
namespace {

constexpr const char* kChunkName = "=script";
constexpr std::string_view kPlacePrefix = "script:";
constexpr size_t kLongestQuoted = 300;
constexpr int64_t kCatchInstructions = 500;
constexpr ByteCount kSlotSize = 16;

// In the innermost function that is the script's; 0 if there is none.
int CurrentLine(lua_State* lua) {
  lua_Debug frame;
  for (int level = 0; lua_getstack(lua, level, &frame) != 0; ++level) {
    if (lua_getinfo(lua, "l", &frame) != 0 && frame.currentline > 0) return frame.currentline;
  }
  return 0;
}

// Lua starts most messages with "script:LINE: ". This takes that off, and gives the line.
int TakeLine(std::string_view& message, int otherwise) {
  if (!message.starts_with(kPlacePrefix)) return otherwise;
  int line = 0;
  const char* const end = message.data() + message.size();
  const std::string_view rest(std::from_chars(message.data() + kPlacePrefix.size(), end, line).ptr, end);
  if (!rest.starts_with(": ")) return otherwise;
  message = rest.substr(2);
  return line;
}

}  // namespace

Sandbox::Sandbox(const Script& script) : script_(script) {
  meter_.Start(kMaxInstructions, kMaxMemory);
  lua_ = lua_newstate(Allocate, this);
  lua_gc(lua_, LUA_GCSTOP);
  meter_.Attach(lua_);
  OpenLibrary(lua_);
  OpenVerbs(lua_, visit_);
  lua_register(lua_, "pcall", ProtectedCall);
}

absl::Status Sandbox::Compile() {
  ASSIGN_OR_RETURN(const std::string source, PrepareSource(script_.source));
  if (luaL_loadbufferx(lua_, source.data(), source.size(), kChunkName, "t") != LUA_OK) return Failure(nullptr);
  heap_.Save();
  return absl::OkStatus();
}

absl::Status Sandbox::RunOn(const Row& row) {
  if (row.Size() > kMaxInputSize) {
    return absl::OutOfRangeError(
        fmt::format("row {} has more than the {} that a script may be given; read fewer of its families or versions",
                    Quote(row.key.substr(0, kLongestQuoted)), FormatBytes(kMaxInputSize)));
  }
  heap_.Restore();
  meter_.Start(script_.instructions, script_.memory);
  visit_.row = &row;
  lua_pushcfunction(lua_, Begin);
  lua_insert(lua_, -2);
  const bool sound = lua_pcall(lua_, 1, 0, 0) == LUA_OK && meter_.passed() == Meter::Limit::kNone;
  return sound ? absl::OkStatus() : Failure(&row);
}

Sandbox& Sandbox::Of(lua_State* lua) {
  void* sandbox = nullptr;
  lua_getallocf(lua, &sandbox);
  return *static_cast<Sandbox*>(sandbox);
}

void* Sandbox::Allocate(void* sandbox, void* block, size_t old_size, size_t size) {
  Sandbox& self = *static_cast<Sandbox*>(sandbox);
  if (size == 0) return nullptr;
  if (block != nullptr && size <= old_size) {
    self.meter_.OweBytes(old_size / kSlotSize);  // It is the array of a table, whose rehash has counted every slot.
    return block;
  }
  if (!self.meter_.TryReserve(size)) return nullptr;
  void* const larger = self.heap_.Allocate(size);
  if (block != nullptr) std::memcpy(larger, block, old_size);
  if (++self.allocations_ == 1) self.first_block_ = {larger, size};
  if (self.allocations_ == 2) FixHashSeed(self.first_block_.first, self.first_block_.second, Allocate);
  return larger;
}

int Sandbox::Begin(lua_State* lua) {
  BeginVisit(lua, Of(lua).visit_);
  if (CallNotingLine(lua) == 0 || lua_isnil(lua, 1)) return 0;
  return luaL_error(lua, "what a script returns is lost; to give the row, call keep()");
}

// Calls its first argument with the rest. While an error passes through, Lua's own frames still stand; and unlike
// a message handler, this also sees the errors of memory.
int Sandbox::CallNotingLine(lua_State* lua) {
  try {
    lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
  } catch (...) {
    if (int& line = Of(lua).line_; line == 0) line = CurrentLine(lua);
    throw;
  }
  return lua_gettop(lua);
}

// As Lua's pcall, but it cannot catch the passing of a limit.
int Sandbox::ProtectedCall(lua_State* lua) {
  Sandbox& self = Of(lua);
  luaL_checkany(lua, 1);
  self.meter_.SpendBytes(4 * lua_gettop(lua));
  lua_pushcfunction(lua, CallNotingLine);
  lua_insert(lua, 1);
  const bool sound = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0) == LUA_OK;
  if (!sound) {
    // The call may have read a long string in vain, and Lua has gone through the whole stack.
    self.meter_.Spend(kCatchInstructions + static_cast<int64_t>(self.meter_.memory() / kKiB));
    self.line_ = 0;
  }
  luaL_checkstack(lua, 1, nullptr);
  lua_pushboolean(lua, sound);
  lua_insert(lua, 1);
  return lua_gettop(lua);
}

absl::Status Sandbox::Failure(const Row* row) const {
  int line = line_;
  std::string cause;
  if (meter_.passed() == Meter::Limit::kInstructions) {
    cause = fmt::format("the script passed its limit of {} instructions for one row", script_.instructions);
  } else if (meter_.passed() == Meter::Limit::kMemory) {
    cause = fmt::format("the script passed its limit of {} of memory for one row", FormatBytes(script_.memory));
  } else if (lua_type(lua_, -1) == LUA_TSTRING) {
    std::string_view message = StringAt(lua_, -1);
    line = TakeLine(message, line);
    cause = absl::StrReplaceAll(std::string(message.substr(0, kLongestQuoted)), {{"\n", "\\n"}});
    if (row == nullptr && cause.find("near '<\\") != std::string::npos)
      cause += "; outside strings and comments, use only plain ASCII";
  } else {
    cause = fmt::format("the script raised an error that is a {} value", luaL_typename(lua_, -1));
  }

  std::string place = line > 0 ? fmt::format("line {}", line) : "the script";
  if (row != nullptr) place += ", on row " + Quote(row->key.substr(0, kLongestQuoted));
  const bool limited = meter_.passed() != Meter::Limit::kNone;
  return {limited ? absl::StatusCode::kOutOfRange : absl::StatusCode::kInvalidArgument, place + ": " + cause};
}

}  // namespace tabletop::script
