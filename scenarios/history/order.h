#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "scenarios/history/step.h"
#include "scenarios/history/unknowns.h"

namespace tabletop::history {

// A set of open operations, each named by the slot that it holds while it is open.
class Slots {
 public:
  bool Has(size_t slot) const { return (Word(slot / 64) >> (slot % 64) & 1) != 0; }
  void Add(size_t slot) {
    if (slot / 64 >= words_.size()) words_.resize(slot / 64 + 1);
    words_[slot / 64] |= uint64_t{1} << (slot % 64);
  }
  void Remove(size_t slot) {
    if (Has(slot)) words_[slot / 64] ^= uint64_t{1} << (slot % 64);
  }
  bool Includes(const Slots& other) const {
    for (size_t i = 0; i < other.words_.size(); ++i) {
      if ((other.words_[i] & ~Word(i)) != 0) return false;
    }
    return true;
  }

 private:
  uint64_t Word(size_t index) const { return index < words_.size() ? words_[index] : 0; }

  absl::InlinedVector<uint64_t, 2> words_;
};

// All that the future can tell of one way to order a row's operations so far.
struct Order {
  // How many of a group of unknown outcomes it has put in.
  struct Spending {
    Unknowns::Group group;
    int64_t total = 0;
    int64_t late = 0;  // Those of them that started after `overwritten`.

    int64_t early() const { return total - late; }
  };

  Token state = kNull;
  // When its last blind write took effect. Just before then, writes can still be slipped in that left no trace.
  Duration overwritten = Duration::min();
  Slots read;                   // The open operations that it has put in: those that change nothing,
  Slots written;                // and the others.
  std::vector<Spending> spent;  // By group.

  bool Has(size_t slot) const { return read.Has(slot) || written.Has(slot); }
  int64_t TotalSpent() const;
  Spending SpentOn(const Unknowns::Group& group) const;
  // Puts in one more of the group at `time`, unless none that had started is left.
  bool Spend(const Unknowns& unknowns, const Unknowns::Group& group, Duration time);
  void SetOverwritten(Duration time);

  // Whether any future that `other` allows, this allows too.
  bool Dominates(const Order& other) const { return state == other.state && HasAsMuchLeftAs(other); }
  bool HasAsMuchLeftAs(const Order& other) const;
};

}  // namespace tabletop::history
