#include "nodes/lock/client/settings.h"

#include <array>

namespace tabletop::lock {

std::vector<Setting> Settings::List() {
  return {{"session_lease", Bounded{&session_lease, 500ms, 10min}},
          {"session_grace", Bounded{&session_grace, 0s, 1h}},
          {"lock_call_timeout", Bounded{&lock_call_timeout, 500ms, 10min}},
          {"session_renewal_rate", Bounded{&session_renewal_rate, 1, 10'000'000}},
          {"session_lease_limit", Bounded{&session_lease_limit, 500ms, 10min}},
          {"lock_cell_name", Choice{&lock_cell_name, {}}}};
}

void Settings::Randomize(Random& random) {
  session_lease = random.Pick(std::array<Duration, 5>{1s, 2s, 4s, 4s, 8s});
  session_grace = random.Pick(std::array<Duration, 4>{1s, 5s, 30s, 2min});
  lock_call_timeout = random.Pick(std::array<Duration, 3>{2s, 4s, 8s});
  if (random.Chance(0.2)) {
    session_renewal_rate = random.Between(4, 20);
    session_lease_limit = 2 * session_lease;
  }
}

}  // namespace tabletop::lock
