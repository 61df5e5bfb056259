#pragma once

#include <string>

#include "engine/script/heap.h"
#include "engine/script/meter.h"
#include "engine/script/script.h"
#include "engine/script/verbs.h"

namespace tabletop::script {

// A Lua state that holds one compiled script, and is put back as it was before each row. It owns nothing outside its
// Heap, so it is never collected or closed.
class Sandbox {
 public:
  // `script` must outlive it.
  explicit Sandbox(const Script& script);
  Sandbox(const Sandbox&) = delete;

  absl::Status Compile();
  // Leaves what the script made of `row` in `visit`.
  absl::Status RunOn(const Row& row);

  Visit& visit() { return visit_; }
  // Of the last row, with the putting back, in instructions.
  int64_t work() const { return meter_.instructions() + static_cast<int64_t>(heap_.saved_size() / kKiB); }

 private:
  static Sandbox& Of(lua_State* lua);
  static void* Allocate(void* sandbox, void* block, size_t old_size, size_t size);
  static int Begin(lua_State* lua);
  static int CallNotingLine(lua_State* lua);
  static int ProtectedCall(lua_State* lua);

  // `row` is null if the script did not compile.
  absl::Status Failure(const Row* row) const;

  const Script& script_;
  Heap heap_;
  Meter meter_;
  Visit visit_;
  int64_t allocations_ = 0;
  std::pair<void*, size_t> first_block_;
  lua_State* lua_ = nullptr;
  int line_ = 0;  // Where the error that is on its way arose.
};

}  // namespace tabletop::script
