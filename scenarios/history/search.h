// The step at the heart of the linearizability check. docs/checks.md explains the whole.
//
// Any order of a row's operations is a series of *runs*: a blind write, then operations that depend on what came before
// them. Nothing is put into an order until some operation ends and so must be in it. That operation then belongs to
//   - the run under way;
//   - a new run; or
//   - a hidden run, slipped in just before the last blind write, which wiped out all trace of it.
// Hiding runs only when they end is what saves the search from trying every subset of the writes in flight.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "scenarios/history/order.h"
#include "scenarios/history/step.h"
#include "scenarios/history/unknowns.h"

namespace tabletop::history {

struct Bounds {
  // How many orders are kept. Past that the search drops some, and can then prove only that an order exists.
  size_t width = 4096;
  // Lets an unknown outcome take effect any number of times. Few orders then differ, but the search can prove only
  // that no order exists.
  bool lenient = false;
};

// What there is to order at one moment.
struct Moment {
  std::span<const std::unique_ptr<Step>> open;    // By slot; null where a slot is free.
  std::span<const std::unique_ptr<Step>> coming;  // By start: at least all that start before the open ones end.
  const Unknowns& unknowns;
};

// Every way to extend some orders so that they include the open operation that ends first.
class Search {
 public:
  Search(const Moment& moment, size_t ending, Bounds bounds, int64_t effort);

  std::vector<Order> From(std::vector<Order> orders);

  bool complete() const { return complete_; }
  // What is left of the effort allowed. The search stops short once it is negative.
  int64_t effort() const { return effort_; }
  // An open operation that some extension would have left no way to order; or null.
  const Step* stranded() const { return stranded_; }

 private:
  struct Move {
    Effect effect;
    Duration start = Duration::min();
    size_t slot = 0;
    std::optional<Unknowns::Group> group;  // In place of a slot.
  };

  void ListKnownMoves();
  void ListUnknownMoves(const std::vector<Order>& orders);
  void AddMove(const Move& move);

  void TryVisibleRuns(const Order& order);
  void TryHiddenRuns(const Order& order);
  // `order`, and every way to go on with its last run at `time`. A hidden run gives way to the state `hidden_by`.
  std::vector<Order> Continuations(Order order, Duration time, std::optional<Token> hidden_by = std::nullopt);
  std::optional<Order> Apply(const Order& order, const Move& move, Duration time);
  // Whether an open operation that the order lacks needs the state `left`, which can never come back. The row goes on
  // from one of `onward`, or from a write that the order lacks.
  bool Strands(const Order& order, Token left, std::initializer_list<Token> onward);
  void Keep(Order order);

  Moment moment_;
  size_t ending_;
  const Step& step_;
  Bounds bounds_;
  int64_t effort_;

  std::vector<Move> reads_;
  std::vector<Move> blind_writes_;
  std::vector<Move> dependent_writes_;

  std::vector<Order> found_;
  bool complete_ = true;
  const Step* stranded_ = nullptr;
};

}  // namespace tabletop::history
