#pragma once

#include <vector>

#include "engine/runtime/random.h"
#include "engine/runtime/setting.h"

namespace tabletop::master {

struct Settings {
  // How often METADATA is read when no server has come or gone, to find new tablets and to balance.
  Duration survey_period = 5s;
  // How many tablets of each level are being fenced and assigned at once.
  int64_t recovery_workers = 64;
  // The least time between the extra readings that reports of an overloaded server bring on.
  Duration balance_period = 1s;
  // How many moves and merges are under way at once; 0 turns off those, and splits by load.
  int64_t concurrent_moves = 4;
  // How often dead SSTables and logs are collected.
  Duration collection_period = 10s;

  std::vector<Setting> List();
  void Randomize(Random& random);
};

}  // namespace tabletop::master
