#pragma once

#include <array>
#include <map>
#include <set>
#include <vector>

#include "nodes/files/client/census.h"
#include "scenarios/report/page/plotter.h"
#include "scenarios/report/page/tracker.h"
#include "sim/observer.h"
#include "sim/process.h"

namespace tabletop::page {

// Records how many usable copies each chunk has: those on a running chunkserver, and for a sealed chunk, whole and
// current. Events say when to look, and the simulator's disks give the answer, so it may know more than the master.
class ChunkHealth : public sim::Observer {
 public:
  explicit ChunkHealth(Plotter& plotter) : plotter_(plotter) {}

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessStart(Time now, const sim::Process& process) override { ReviewHolder(now, process); }
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view /*reason*/) override {
    ReviewHolder(now, process);
  }

  void Conclude(Time end, Data& data);

 private:
  struct Copy {
    const sim::Process* holder = nullptr;
    bool intact = true;
    uint64_t disk = 0;                      // The generation of its drive.
    const sim::StoredFile* file = nullptr;  // As it was inspected. Only for comparing.
  };
  struct Chunk {
    std::vector<Copy> copies;
    size_t grade = 0;  // Its place in ChunkCounts.
  };

  void CatchUp(const sim::Simulator& simulator);
  void Audit(Time now, const sim::Simulator& simulator);
  void OnChange(Time now, const sim::Simulator& simulator, const Event& event);
  void Inspect(files::ChunkId id, const sim::Process& holder);
  void Inspect(files::ChunkId id);
  void Drop(files::ChunkId id, const sim::Process* holder);
  void Forget(Time now, files::ChunkId id);
  void Review(Time now, files::ChunkId id);
  void ReviewHolder(Time now, const sim::Process& holder);
  void Publish(Time now);
  void Plot(const Span<ChunkCounts>& counts, Time until);

  Plotter& plotter_;
  files::Census census_;
  std::map<files::ChunkId, Chunk> chunks_;
  std::map<Address, std::set<files::ChunkId>> holdings_;
  std::array<int64_t, files::kCopies + 1> by_copies_{};
  Time changed_at_ = kNever;  // Until CatchUp.
  std::vector<uint32_t> struck_;
  Time audited_at_;
  size_t events_since_audit_ = 0;
  Tracker<int, ChunkCounts> counts_{600 * kKiB};
  Tracker<files::ChunkId, WeakChunk> weak_{600 * kKiB};
};

}  // namespace tabletop::page
