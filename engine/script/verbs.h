// What a script has that Lua lacks: its row, and the verbs that make its output.
#pragma once

#include <lua.hpp>

#include "engine/runtime/random.h"
#include "engine/script/script.h"

namespace tabletop::script {

// What the verbs work on.
struct Visit {
  const Schema* schema = nullptr;  // If it is known.

  const Row* row = nullptr;
  Random random{0};         // The row's own.
  std::vector<Cell> cells;  // Of the row that the script gives in its place.
  bool kept = false;        // Those include the row's own.

  Summary summary;  // Of this row and those before it.
  ByteCount summary_size = 0;
};

// Adds them to the globals. `visit` must outlive the state.
void OpenVerbs(lua_State* lua, Visit& visit);

// Call it once `visit` has its next row, before the script runs.
void BeginVisit(lua_State* lua, Visit& visit);

}  // namespace tabletop::script
