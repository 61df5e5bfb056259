// A chunkserver's reading of its own disk. Neither of these ever returns.
#pragma once

#include "nodes/files/chunkserver/store.h"
#include "nodes/files/client/settings.h"

namespace tabletop::files {

// Learns what each replica holds, at start-up and whenever one is doubted. One that cannot be read is reported as
// unknown, and tried again.
Task<> ReadUnknown(Env& env, Store& store, const Settings& settings);

// Checks every replica in full, at `scrub_rate` and at most once a `scrub_interval`, so that damage is found before a
// reader needs the bytes.
Task<> Scrub(Env& env, Store& store, const Settings& settings);

}  // namespace tabletop::files
