#pragma once

#include <algorithm>
#include <cstdint>
#include <lua.hpp>

#include "engine/runtime/units.h"

namespace tabletop::script {

// Counts what a script spends on one row. Past a limit it raises a Lua error, and goes on doing so.
class Meter {
 public:
  // Reading or writing this many bytes costs as much as an instruction.
  static constexpr int64_t kBytesPerInstruction = 16;
  enum class Limit { kNone, kInstructions, kMemory };

  // Has it count the state's instructions.
  void Attach(lua_State* lua);
  static Meter& Of(lua_State* lua) { return **static_cast<Meter**>(lua_getextraspace(lua)); }

  // Begins from nothing.
  void Start(int64_t instructions, ByteCount memory);
  int64_t instructions() const { return work_ / kBytesPerInstruction; }
  ByteCount memory() const { return memory_; }
  Limit passed() const {
    return out_of_memory_ ? Limit::kMemory : work_ > most_work_ ? Limit::kInstructions : Limit::kNone;
  }

  // Call these before the work. A negative amount is none.
  void Spend(int64_t instructions) {
    SpendBytes(std::clamp<int64_t>(instructions, 0, kEndless) * kBytesPerInstruction);
  }
  void SpendBytes(int64_t bytes) {
    work_ += std::clamp<int64_t>(bytes, 0, kEndless) * price_;
    if (passed() != Limit::kNone) Stop();
  }
  // For memory that is not Lua's.
  void Reserve(ByteCount bytes) {
    if (!TryReserve(bytes)) Stop();
  }
  bool TryReserve(ByteCount bytes);
  // For work that is found out where no error may be raised. The next spending raises it.
  void OweBytes(ByteCount bytes) { work_ += static_cast<int64_t>(bytes); }
  // Numbers can be chosen to share one chain of a table's hash, which any later use of that table may have to walk.
  void BeforeNumberKey(int table);

 private:
  static constexpr int64_t kEndless = int64_t{1} << 40;

  static void BeforeInstruction(lua_State* lua, lua_Debug* hook);
  void BeforeStore(int table, int key);
  void Stop() const;

  lua_State* lua_ = nullptr;
  int64_t work_ = 0;  // In bytes.
  int64_t most_work_ = 0;
  int64_t price_ = 1;
  ByteCount memory_ = 0;
  ByteCount most_memory_ = 0;
  bool out_of_memory_ = false;
};

// The length of a string, and 0 for any other value.
inline int64_t BytesAt(lua_State* lua, int index) {
  return lua_type(lua, index) == LUA_TSTRING ? static_cast<int64_t>(lua_rawlen(lua, index)) : 0;
}

// What every function of the library pays first: for itself, and for each of its arguments from `first` on.
inline void PayForCall(lua_State* lua, int first = 1) {
  int64_t bytes = 2 * Meter::kBytesPerInstruction;
  for (int index = lua_gettop(lua); index >= first; --index) bytes += 4 + BytesAt(lua, index);
  Meter::Of(lua).SpendBytes(bytes);
}

}  // namespace tabletop::script
