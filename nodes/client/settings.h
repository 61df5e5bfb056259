#pragma once

#include <vector>

#include "engine/runtime/random.h"
#include "engine/runtime/setting.h"

namespace tabletop::client {

struct Settings {
  // How long one attempt waits for its server. It lengthens as a call drags on, so that slow work can finish.
  Duration request_timeout = 400ms;
  // The most rows that one request of a scan asks for.
  int64_t scan_batch_rows = 1000;
  // How many tablets' locations one read of METADATA fetches.
  int64_t location_prefetch = 8;

  std::vector<Setting> List();
  void Randomize(Random& random);
};

}  // namespace tabletop::client
