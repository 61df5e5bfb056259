// The three things that scripts need of Lua 5.4 and that its API hides. Nothing else knows its private layouts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <lua.hpp>

namespace tabletop::script {

// Lua seeds its hash of strings from the clock and from addresses, which decides the order of `pairs` and when tables
// grow. Call this from the allocator's second call, with the block that its first gave: no string has been made yet.
void FixHashSeed(void* state, size_t size, lua_Alloc allocator);

// Of Lua's bytecode, the operations whose cost depends on their operands, and the bounds of runs of those.
enum class Operation : uint8_t {
  kGetTable = 12,
  kSetTable = 16,
  kFirstWithConstant = 21,  // Arithmetic.
  kModuloConstant = 25,
  kLastWithConstant = 33,
  kFirstWithRegister = 34,
  kModulo = 37,
  kLastWithRegister = 45,
  kNegate = 49,
  kConcatenate = 53,
  kEqual = 57,
  kLessOrEqual = 59,
  kEqualConstant = 60,
  kPrepareLoop = 74,
};

struct Instruction {
  Operation operation;
  int a, b, c;  // Each is one more than its field. If that is a register, this is its index in the hook's stack.
};

// The one that is about to run, in a count hook.
Instruction NextInstruction(const lua_Debug& hook);

struct Slots {
  int64_t array;
  int64_t hash;
};

// About how much room the table at `index` has, be it full or empty.
Slots SlotsOf(lua_State* lua, int index);

}  // namespace tabletop::script
