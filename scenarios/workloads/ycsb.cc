// The core workloads of the Yahoo! Cloud Serving Benchmark (Cooper et al., 2010), with each record in one cell.
#include <algorithm>
#include <array>

#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"

namespace tabletop::workloads {
namespace {

class Ycsb : public Workload {
 public:
  enum class Action { kRead, kUpdate, kInsert, kScan, kReadModifyWrite };
  struct Blend {
    double share;  // Of `mostly`.
    Action mostly;
    Action otherwise;
  };

  Ycsb(Blend blend, std::string_view keys) : blend_(blend) {
    options.value_size = 1000;
    options.preload = true;
    options.keys = keys;
  }

 private:
  static constexpr int64_t kLongestScan = 100;

  void Randomize(Random& random, Duration duration, int64_t operations) override {
    Workload::Randomize(random, duration, blend_.mostly == Action::kScan ? operations / 10 : operations);
    options.preload = true;
  }

  // Inserts fill the upper half of the table, and then go round again.
  bool IsPreloaded(int64_t row) const override {
    return options.preload && (blend_.otherwise != Action::kInsert || row <= options.rows / 2);
  }

  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    switch (actor.random().Chance(blend_.share) ? blend_.mostly : blend_.otherwise) {
      case Action::kRead:
        co_await actor.Read(row);
        break;
      case Action::kReadModifyWrite:
        co_await actor.Read(row);
        [[fallthrough]];
      case Action::kUpdate:
        co_await WriteOrDeleteCell(actor, row);
        break;
      case Action::kInsert:
        co_await WriteOrDeleteCell(actor, actor.table().NextRow());
        break;
      case Action::kScan:
        co_await actor.Scan(row, std::min(options.rows, row + actor.random().Between(1, kLongestScan)));
    }
  }

  Blend blend_;
};

}  // namespace

std::unique_ptr<Workload> NewYcsb(char letter) {
  using enum Ycsb::Action;
  constexpr std::array<Ycsb::Blend, 6> kBlends = {{{0.5, kRead, kUpdate},
                                                   {0.95, kRead, kUpdate},
                                                   {1, kRead, kRead},
                                                   {0.95, kRead, kInsert},
                                                   {0.95, kScan, kInsert},
                                                   {0.5, kRead, kReadModifyWrite}}};
  return std::make_unique<Ycsb>(kBlends.at(letter - 'a'), letter == 'd' ? "latest" : "zipfian");
}

}  // namespace tabletop::workloads
