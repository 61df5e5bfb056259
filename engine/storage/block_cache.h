// Going away: use Cache, from cache.h.
#pragma once

#include "engine/storage/cache.h"

namespace tabletop::storage {

using BlockCache = Cache;

}  // namespace tabletop::storage
