#pragma once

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

  std::vector<Setting> List();
  void Randomize(Random& random);
};

}  // namespace tabletop::lock
