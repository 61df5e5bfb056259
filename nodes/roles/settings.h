#pragma once

#include <vector>

#include "engine/paxos/settings.h"
#include "engine/storage/settings.h"
#include "nodes/client/settings.h"
#include "nodes/files/client/settings.h"
#include "nodes/lock/client/settings.h"
#include "nodes/master/settings.h"
#include "nodes/tablet/settings.h"

namespace tabletop::roles {

// Every service's settings: the `[settings]` table of a scenario.
struct Settings {
  paxos::Settings paxos;
  lock::Settings lock;
  files::Settings files;
  storage::Settings storage;
  tablet::Settings tablet;
  master::Settings master;
  client::Settings client;

  std::vector<Setting> List();
  void Randomize(Random& random);
};

}  // namespace tabletop::roles
