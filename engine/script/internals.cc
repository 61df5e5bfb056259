#include "engine/script/internals.h"

#include <cstring>
#include <string_view>

#include "engine/runtime/check.h"

namespace tabletop::script {
namespace {

static_assert(LUA_VERSION_NUM == 504, "these are the beginnings of structs in Lua 5.4's lstate.h and lobject.h");

struct TaggedValue {
  int64_t value;
  uint8_t tag;
};

struct GlobalState {
  lua_Alloc allocator;
  void* allocator_data;
  size_t byte_counts[4];
  void* strings;
  int strings_used;
  int strings_size;
  TaggedValue registry;
  TaggedValue nil;  // The integer 0, until the state is complete.
  unsigned seed;
};

struct CallInfo {
  void* stack_and_neighbours[4];
  const uint32_t* after_instruction;
};

struct TableHeader {
  void* next;
  uint8_t tag_and_flags[3];
  uint8_t log_of_hash_size;
  unsigned array_limit;
};

template <typename T>
T Peek(const void* address) {
  T copy;
  std::memcpy(&copy, address, sizeof copy);
  return copy;
}

}  // namespace

void FixHashSeed(void* state, size_t size, lua_Alloc allocator) {
  char* const bytes = static_cast<char*>(state);
  const size_t at = std::string_view(bytes, size).find({reinterpret_cast<const char*>(&allocator), sizeof allocator});
  TT_CHECK(at != std::string_view::npos && at + sizeof(GlobalState) <= size);
  const auto global = Peek<GlobalState>(bytes + at);
  TT_CHECK(global.byte_counts[0] == size && global.strings == nullptr && global.nil.tag == LUA_TNUMBER);
  std::memset(bytes + at + offsetof(GlobalState, seed), 0, sizeof global.seed);
}

Instruction NextInstruction(const lua_Debug& hook) {
  const uint32_t word = Peek<CallInfo>(hook.i_ci).after_instruction[-1];
  const auto field = [word](int shift) { return static_cast<int>(word >> shift & 0xff) + 1; };
  return {static_cast<Operation>(word & 0x7f), field(7), field(16), field(24)};
}

Slots SlotsOf(lua_State* lua, int index) {
  const auto table = Peek<TableHeader>(lua_topointer(lua, index));
  return {table.array_limit, int64_t{1} << table.log_of_hash_size};
}

}  // namespace tabletop::script
