#pragma once

#include "engine/storage/block_cache.h"
#include "engine/storage/counters.h"
#include "engine/storage/settings.h"

namespace tabletop::storage {

// A server's block cache, scan cache and counters: `storage::Cache cache(settings)`, then `cache.counters()`. Give it
// to Sstable::Open. Use this name and header in place of BlockCache.
using Cache = BlockCache;

}  // namespace tabletop::storage
