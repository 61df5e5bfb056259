#pragma once

#include "scenarios/workloads/cell_workload.h"

namespace tabletop::workloads {

// Reads, writes, swaps, creates and removes the cell's files in every way that there is: with a session and its cache,
// through a handle, and with neither. A read of a file that is absent is cached too.
class CellRegister : public CellWorkload {
 public:
  CellRegister() { options.deletes = 0.2; }

 protected:
  std::vector<Setting> List() override;
  void Randomize(Random& random, Duration duration, int64_t operations) override;
  Task<> Act(Actor& actor, Desk& desk) const override;

 private:
  // The row's path, in its short form or its long one.
  std::string NameOf(Actor& actor, int64_t row) const;
  Task<> Survey(Actor& actor, Standing& standing, Folder folder) const;
  Task<> Write(Actor& actor, Standing& standing, int64_t row) const;
  Task<> Swap(Actor& actor, Standing& standing, int64_t row, Seen seen) const;
  Task<> Remove(Actor& actor, Standing& standing, int64_t row, Seen seen) const;

  double reads_ = 0.6;  // The share of steps.
};

}  // namespace tabletop::workloads
