#include "nodes/master/settings.h"

#include <array>

namespace tabletop::master {

std::vector<Setting> Settings::List() {
  return {{"survey_period", Bounded{&survey_period, 10ms, 24h}},
          {"recovery_workers", Bounded{&recovery_workers, 1, 100'000}},
          {"balance_period", Bounded{&balance_period, 10ms, 24h}},
          {"concurrent_moves", Bounded{&concurrent_moves, 0, 10'000}},
          {"collection_period", Bounded{&collection_period, 10ms, 24h}}};
}

void Settings::Randomize(Random& random) {
  survey_period = random.Pick(std::array{500ms, 2000ms, 5000ms});
  recovery_workers = random.Pick(std::array{1, 2, 64});
  concurrent_moves = random.Pick(std::array{1, 4, 32});
  collection_period = random.Pick(std::array{500ms, 3000ms, 10'000ms});
  balance_period = random.Pick(std::array{1s, 3s});
}

}  // namespace tabletop::master
