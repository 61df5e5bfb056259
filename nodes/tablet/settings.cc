#include "nodes/tablet/settings.h"

#include <array>

namespace tabletop::tablet {

std::vector<Setting> Settings::List() {
  return {{"memtable_size", Bounded{&memtable_size, 256, 4 * kGiB}},
          {"tablet_split_size", Bounded{&tablet_split_size, 1 * kKiB, 1024 * kGiB}},
          {"tablet_split_load", Bounded{&tablet_split_load, 1, 1'000'000'000}},
          {"merge_delay", Bounded{&merge_delay, 100ms, 1000 * 24h}},
          {"load_report_period", Bounded{&load_report_period, 100ms, 1h}},
          {"major_compaction_period", Bounded{&major_compaction_period, 1s, 1000 * 24h}},
          {"horizon_period", Bounded{&horizon_period, 100ms, 1000 * 24h}},
          {"log_segment_size", Bounded{&log_segment_size, 256, kGiB}},
          {"log_backlog", Bounded{&log_backlog, 0, 1024 * kGiB}},
          {"log_linger", Bounded{&log_linger, 0s, 24h}},
          {"shared_sort_size", Bounded{&shared_sort_size, 0, 4 * kGiB}},
          {"sort_memory", Bounded{&sort_memory, 0, 1024 * kGiB}},
          {"log_stall_limit", Bounded{&log_stall_limit, 1s, 24h}},
          {"remembered_clients", Bounded{&remembered_clients, 1, 10'000'000}}};
}

void Settings::Randomize(Random& random) {
  memtable_size = random.Pick(std::array{2 * kKiB, 8 * kKiB, 32 * kKiB, 4 * kMiB});
  tablet_split_size = random.Pick(std::array{4 * kKiB, 16 * kKiB, 64 * kKiB, 128 * kMiB});
  log_segment_size = random.Pick(std::array{4 * kKiB, 32 * kKiB, 4 * kMiB});
  log_stall_limit = random.Pick(std::array{5s, 20s});
  remembered_clients = random.Pick(std::array{8, 10'000, 10'000, 10'000});
  tablet_split_load = random.Pick(std::array{10, 50, 1'000'000});  // Under the last, even busy tablets merge.
  merge_delay = random.Pick(std::array{1s, 4s, 600s});
  load_report_period = random.Pick(std::array{500ms, 1000ms});
  major_compaction_period = random.Pick(std::array<Duration, 3>{10s, 24h, 24h});
  horizon_period = random.Pick(std::array{10s, 60s});
  log_backlog = random.Pick(std::array{0 * kKiB, 64 * kKiB, 512 * kMiB});
  log_linger = random.Pick(std::array{1s, 8s});
  shared_sort_size = random.Pick(std::array{0 * kKiB, 2 * kKiB, 256 * kKiB});
  sort_memory = random.Pick(std::array{8 * kKiB, 256 * kMiB});
}

}  // namespace tabletop::tablet
