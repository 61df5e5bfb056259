#include "engine/script/meter.h"

#include <utility>

#include "engine/script/internals.h"
#include "engine/script/script.h"

namespace tabletop::script {
namespace {

constexpr int kMostRegisters = 256;
constexpr int64_t kSlotsPerPriceRise = 256;
constexpr int64_t kModuloInstructions = 8;  // That of two floats may take a step for each bit between them.

// How many bytes an instruction may have to go through: it compares strings, hashes them and reads numbers from them.
// What it writes is counted when that is allocated.
int64_t BytesRead(lua_State* lua, Instruction instruction) {
  using enum Operation;
  const auto [operation, a, b, c] = instruction;
  const auto among = [&](Operation first, Operation last) { return operation >= first && operation <= last; };
  if (operation == kGetTable) return BytesAt(lua, c);
  if (operation == kSetTable) return BytesAt(lua, b);
  if (among(kFirstWithConstant, kLastWithConstant) || operation == kNegate) return BytesAt(lua, b);
  if (among(kFirstWithRegister, kLastWithRegister)) return BytesAt(lua, b) + BytesAt(lua, c);
  if (among(kEqual, kLessOrEqual)) return std::min(BytesAt(lua, a), BytesAt(lua, b));
  // Only strings of one length are compared, and no constant is longer than the source.
  if (operation == kEqualConstant) return std::cmp_greater(BytesAt(lua, a), kMaxSourceSize) ? 0 : BytesAt(lua, a);
  if (operation == kPrepareLoop) return BytesAt(lua, a) + BytesAt(lua, a + 1) + BytesAt(lua, a + 2);
  if (operation == kConcatenate) return b * 2 * Meter::kBytesPerInstruction;  // Its operands may be numbers to format.
  return 0;
}

}  // namespace

void Meter::Attach(lua_State* lua) {
  lua_ = lua;
  *static_cast<Meter**>(lua_getextraspace(lua)) = this;
  lua_sethook(lua, BeforeInstruction, LUA_MASKCOUNT, 1);
}

void Meter::Start(int64_t instructions, ByteCount memory) {
  work_ = 0;
  most_work_ = instructions * kBytesPerInstruction;
  price_ = 1;
  memory_ = 0;
  most_memory_ = memory;
  out_of_memory_ = false;
}

bool Meter::TryReserve(ByteCount bytes) {
  out_of_memory_ |= bytes > most_memory_ - memory_;
  if (out_of_memory_) return false;
  memory_ += bytes;
  OweBytes(bytes / 4);
  return true;
}

void Meter::BeforeInstruction(lua_State* lua, lua_Debug* hook) {
  Meter& meter = Of(lua);
  const Instruction instruction = NextInstruction(*hook);
  if (instruction.operation == Operation::kSetTable) meter.BeforeStore(instruction.a, instruction.b);
  // Past the registers is a list of values that has just been copied there, by `...` or by a call.
  const int listed = std::max(0, lua_gettop(lua) - kMostRegisters);
  const bool modulo =
      instruction.operation == Operation::kModulo || instruction.operation == Operation::kModuloConstant;
  meter.SpendBytes((modulo ? kModuloInstructions : 1) * kBytesPerInstruction + BytesRead(lua, instruction) +
                   listed * 4);
}

void Meter::BeforeStore(int table, int key) {
  if (!lua_istable(lua_, table)) return;
  // Lua would place these by their addresses.
  if (lua_istable(lua_, key) || lua_isfunction(lua_, key)) {
    lua_pushfstring(lua_, "a table's key must be a string, number or boolean, and not a %s", luaL_typename(lua_, key));
    lua_error(lua_);
  }
  if (lua_type(lua_, key) == LUA_TNUMBER) BeforeNumberKey(table);
}

void Meter::BeforeNumberKey(int table) { price_ = std::max(price_, SlotsOf(lua_, table).hash / kSlotsPerPriceRise); }

void Meter::Stop() const {
  lua_pushnil(lua_);
  lua_error(lua_);
}

}  // namespace tabletop::script
