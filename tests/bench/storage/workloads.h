#pragma once

#include <cstdint>
#include <string>

#include "tests/bench/storage/engine.h"

namespace tabletop::bench {

// Text that compresses to about half, made as db_bench makes it: runs of 50 random characters, each given twice.
std::string HalfRandomText(ByteCount size);

// Measures db_bench's fillseq, fillrandom, readrandom, readseq and readmissing, in that order. The reads are of what
// fillrandom wrote, which is every key once.
Task<> RunWorkloads(Engine& engine, uint64_t count, ByteCount value_size);

}  // namespace tabletop::bench
