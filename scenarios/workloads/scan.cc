#include <algorithm>
#include <array>

#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"

namespace tabletop::workloads {
namespace {

// Even rows are preloaded and never deleted, so every scan must give each of them once. Odd rows come and go.
class ScanDuringWrites : public Workload {
 public:
  ScanDuringWrites() { options.deletes = 0.3; }

 private:
  std::vector<Setting> List() override {
    std::vector<Setting> keys = Workload::List();
    keys.push_back({"scan_rows", Bounded{&scan_rows_, 1, 100'000}});
    return keys;
  }

  void Randomize(Random& random, Duration duration, int64_t operations) override {
    Workload::Randomize(random, duration, operations / 2);
    options.rows = std::max<int64_t>(options.rows, 16);
    scan_rows_ = random.Pick(std::array{4, 12, 40});
  }

  bool IsPreloaded(int64_t row) const override { return options.preload || row % 2 == 0; }

  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    if (actor.random().Chance(0.5)) {
      const int64_t end = std::min(options.rows, row + actor.random().Between(1, scan_rows_));
      co_await actor.Scan(row, end, /*reversed=*/actor.random().Chance(0.3));
    } else {
      co_await (row % 2 == 0 ? WriteCell(actor, row) : WriteOrDeleteCell(actor, row));
    }
  }

  int64_t scan_rows_ = 50;
};

}  // namespace

std::unique_ptr<Workload> NewScan() { return New<ScanDuringWrites>(); }

}  // namespace tabletop::workloads
