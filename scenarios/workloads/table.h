#pragma once

#include <any>
#include <cstdint>
#include <string>
#include <vector>

#include "scenarios/workloads/workload.h"
#include "scenarios/workloads/zipfian.h"

namespace tabletop::workloads {

// A workload's table, during one run.
class Table {
 public:
  Table(std::string name, const Workload& workload);

  const std::string& name() const { return name_; }
  const Workload& workload() const { return workload_; }
  const Options& options() const { return workload_.options; }
  // The keys at which its first tablets meet.
  std::vector<std::string> Splits() const;

  // By the key `keys`.
  int64_t PickRow(Random& random) const;
  // The row after the latest, which then is the latest. They start in the middle of the table, and wrap round.
  int64_t NextRow() { return latest_ = (latest_ + 1) % options().rows; }
  int64_t latest() const { return latest_; }

  // What the workload's clients have learnt between them. It has one type, and starts as that type's default.
  template <typename T>
  T& notes() {
    return notes_.has_value() ? std::any_cast<T&>(notes_) : notes_.emplace<T>();
  }

 private:
  std::string name_;
  const Workload& workload_;
  Zipfian ranks_;
  int64_t latest_;
  std::any notes_;
};

}  // namespace tabletop::workloads
