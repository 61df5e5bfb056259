// What a search found, for programs. Each is one line of JSON, so that the outputs of shards can be joined.
#pragma once

#include <string>

#include "scenarios/search/compare.h"
#include "scenarios/search/hunt.h"

namespace tabletop::search {

std::string ToJson(const SweepSummary& summary);
std::string ToJson(const Shrunk& shrunk, std::string_view file);
std::string ToJson(const Comparison& comparison, const std::array<std::string, 2>& names);
std::string ToJson(const std::vector<Catch>& catches);

}  // namespace tabletop::search
