#pragma once

#include <functional>
#include <set>
#include <string>

#include "engine/runtime/scope.h"
#include "nodes/client/directory.h"

namespace tabletop::master {

// Knows which tables have been dropped. It may lag, but is never wrong about one that it calls dropped.
class TableRoll {
 public:
  // `on_drop` is called whenever IsDropped may have a new answer.
  TableRoll(lock::Client& cell, std::function<void()> on_drop) : cell_(cell), on_drop_(std::move(on_drop)) {}

  // Whether the table of this tablet, read from the catalog, is surely dropped, which is for ever. A table that it has
  // not met is looked up in the background.
  bool IsDropped(const client::Descriptor& tablet);

  // Tells it of a drop that is stored in the lock cell.
  void NoteDropped(TableId table);
  // Has the tables that `directory` lacks looked up again when they are next met: a deposed master may have dropped
  // one.
  void Doubt(const client::Directory& directory);

 private:
  Task<> LookUp(TableId table, std::string name);

  lock::Client& cell_;
  std::function<void()> on_drop_;
  std::set<TableId> met_;
  std::set<TableId> dropped_;
  Scope scope_{cell_.env()};
};

}  // namespace tabletop::master
