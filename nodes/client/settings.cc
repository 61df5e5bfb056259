#include "nodes/client/settings.h"

#include <array>

namespace tabletop::client {

std::vector<Setting> Settings::List() {
  return {{"request_timeout", Bounded{&request_timeout, 1ms, 10min}},
          {"scan_batch_rows", Bounded{&scan_batch_rows, 1, 1'000'000}},
          {"location_prefetch", Bounded{&location_prefetch, 1, 1000}}};
}

void Settings::Randomize(Random& random) {
  request_timeout = random.Pick(std::array{50ms, 400ms, 400ms, 1000ms});
  scan_batch_rows = random.Pick(std::array{2, 7, 1000});
  location_prefetch = random.Pick(std::array{1, 8});
}

}  // namespace tabletop::client
