// Random row filters, each made together with its meaning. They share no logic with the servers' filters.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "engine/model/row.h"
#include "engine/runtime/random.h"

namespace tabletop::workloads {

// What the cells in question are like: of these families, in this order; with a qualifier and a value that each start
// with one of these letters; and with a timestamp of one digit. Row keys end with a digit.
inline constexpr std::array kQuestionFamilies = {"cold", "mild", "warm"};
inline constexpr std::array kQuestionLetters = {"a", "b", "c"};

class Question {
 public:
  explicit Question(Random& random);

  const ReadOptions& options() const { return options_; }
  // The cells that a read of `row` with those options must give, in the order of Normalize.
  std::vector<Cell> Answer(const Row& row) const;

 private:
  ReadOptions options_;
  std::function<std::vector<Cell>(const Row&, std::vector<Cell>& sunk)> filter_;
};

// Puts the copies of one cell, which a read may give in any order, in a set order. Other cells stay where they are.
void Normalize(std::vector<Cell>& cells);

}  // namespace tabletop::workloads
