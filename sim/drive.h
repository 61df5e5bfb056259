#pragma once

#include <cstdint>
#include <list>
#include <vector>

#include "sim/directory.h"
#include "sim/filters.h"
#include "sim/hardware.h"

namespace tabletop::sim {

class Process;

// A call to a disk as it starts, for filters to change.
struct DiskCall {
  enum class Kind {
    kRead,
    kWrite,
    kTruncate,
    kSync,
    kCreate,
    kOpen,
    kRename,
    kRemove,
    kList,
    kSyncDirectory,
    kMeasure
  };

  Kind kind;
  const Process& process;
  StoredFile* file = nullptr;  // For the first four kinds.
  bool failed = false;         // With an I/O error.
  bool full = false;           // It finds no free space, should it need any.
};

// One machine's disks, as one volume: a queue, a capacity, and a directory for each process.
class Drive {
 public:
  Drive(const Hardware& hardware, Random random) : hardware_(hardware), random_(random) {}

  Filters<DiskCall>& filters() { return filters_; }
  Random& random() { return random_; }
  Directory& AddDirectory() { return directories_.emplace_back(); }

  ByteCount capacity() const { return hardware_.disk_capacity * hardware_.disks_per_machine; }
  // The sum of the named files' lengths.
  ByteCount Used() const;
  // Notes that files are about to grow by `bytes`; false if there is no room.
  bool Reserve(ByteCount bytes);

  // Queues a call that moves `bytes`, and gives the time at which it is done.
  Time Enqueue(DiskCall::Kind kind, ByteCount bytes, Time now);

  // The product of the factors in force. A change empties the queue, and calls in progress join it again.
  double slowdown() const { return slowdown_; }
  void AddSlowdown(double factor);
  void RemoveSlowdown(double factor);

  void LosePower();

  // Destroys all that is stored. Every call fails until each Break has had its Replace.
  void Break();
  void Replace();
  bool broken() const { return breaks_ > 0; }
  // Rises with each Break. Files opened in an earlier generation fail for good.
  uint64_t generation() const { return generation_; }

 private:
  void Repace();

  const Hardware& hardware_;
  Random random_;
  Filters<DiskCall> filters_;
  std::list<Directory> directories_;
  std::vector<double> factors_;
  double slowdown_ = 1;
  Time busy_until_;
  ByteCount used_at_most_ = 0;
  int breaks_ = 0;
  uint64_t generation_ = 0;
};

}  // namespace tabletop::sim
