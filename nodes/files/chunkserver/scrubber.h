#pragma once

#include "nodes/files/chunkserver/store.h"
#include "nodes/files/client/settings.h"

namespace tabletop::files {

// Checks every replica at start-up, and again once a `scrub_interval`, so that damage is found before a reader needs
// the bytes. One that cannot be read is reported as unknown, and tried again. Never returns.
Task<> Scrub(Env& env, Store& store, const Settings& settings);

}  // namespace tabletop::files
