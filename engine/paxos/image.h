// What a replica must remember.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/paxos/roster.h"
#include "engine/runtime/fields.h"
#include "engine/runtime/random.h"

namespace tabletop::paxos {

// Names an entry. Two logs that share one agree up to it, and the log whose last is greater is the more complete.
struct Position {
  Ballot ballot;
  Slot slot = 0;
  TT_FIELDS(ballot, slot);

  auto operator<=>(const Position&) const = default;
};

// A command, a new roster, or neither: the entry with which a leader opens its term.
struct Entry {
  Ballot ballot;
  std::optional<std::string> command;
  std::optional<Roster> roster;
  TT_FIELDS(ballot, command, roster);
};

// Stands for every entry up to `last`.
struct Snapshot {
  Position last;
  Roster roster;
  std::string state;
  TT_FIELDS(last, roster, state);
};

// The highest ballot heard of, and the lease that goes with it. Keeping the leader's own figure makes it safe for
// replicas' settings to differ.
struct Promised {
  Ballot ballot;
  Duration lease{};
  TT_FIELDS(ballot, lease);

  bool operator==(const Promised&) const = default;
};

// One step of saving: `entries` replace whatever the log held from slot `first` on.
struct Update {
  Promised promised;
  Slot committed = 0;
  Slot first = 1;
  std::vector<Entry> entries;
  TT_FIELDS(promised, committed, first, entries);
};

struct Image {
  // The state of a member that Format has just made.
  static Image Founding(Seat seat, Seat strength);
  // That of a new spare.
  static Image Blank(Random& random);

  // Folds a later update into `tail`. False if it does not join on.
  [[nodiscard]] bool Apply(Update update);

  MemberId id;
  std::shared_ptr<const Snapshot> snapshot = std::make_shared<const Snapshot>();
  Update tail;  // All that follows the snapshot.
};

}  // namespace tabletop::paxos
