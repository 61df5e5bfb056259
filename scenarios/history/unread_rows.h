#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "scenarios/history/operation.h"

namespace tabletop::history {

// The rows that the read-back could not read. It keeps one mark for each run of those that it could.
class UnreadRows : public Sink {
 public:
  void Begin(const Operation& operation) override;
  void Finish(const Operation& operation) override;

  int64_t count() const { return count_; }
  // A line for each run of rows, with its first error.
  std::string Describe() const;

 private:
  struct Mark {
    bool read = false;
    std::string error;
  };

  std::map<std::string, Mark> marks_;  // By row.
  int64_t count_ = 0;
};

}  // namespace tabletop::history
