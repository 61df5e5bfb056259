#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scenarios/history/operation.h"

namespace tabletop::history {

// A row for which no order of its operations was found.
struct Violation {
  bool proven = true;                 // If not, the search reached its bound, and an order may exist.
  Operation culprit;                  // The first that could not be fitted in.
  std::vector<Operation> operations;  // It and the few that it conflicts with, by start.
  std::string reason;                 // For a file of records, in place of those.
};

struct Verdict {
  static constexpr size_t kMaxViolations = 5;

  int64_t operations = 0;
  int64_t rows = 0;
  int64_t bad_rows = 0;
  std::vector<Violation> violations;  // Of the first few bad rows.

  void Add(Violation violation);
  bool linearizable() const { return bad_rows == 0; }
  // For people, with no final newline: one line if it is linearizable, and else the violations' operations too.
  std::string Explain() const;
};

// Judges a whole history, in any order: `CheckHistory(*ReadFile(path))`.
Verdict CheckHistory(std::vector<Operation> operations);

}  // namespace tabletop::history
