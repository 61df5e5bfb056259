#pragma once

#include <string>
#include <vector>

#include "engine/runtime/random.h"
#include "engine/runtime/setting.h"

namespace tabletop::lock {

struct Settings {
  // How long each renewal of a session lasts. A session keeps the value that the cell's leader had when it opened.
  Duration session_lease = 4s;
  // How long a session whose lease has run out keeps trying to renew it.
  Duration session_grace = 30s;
  // How long a call keeps looking for the cell's leader before it fails.
  Duration lock_call_timeout = 4s;
  // Leases double, up to the limit, while the leader would otherwise answer more KeepAlives a second than this.
  int64_t session_renewal_rate = 10'000;
  Duration session_lease_limit = 1min;
  // Paths may start with "/ls/" and this, as well as with "/ls/local".
  std::string lock_cell_name = "local";

  std::vector<Setting> List();
  void Randomize(Random& random);
};

}  // namespace tabletop::lock
