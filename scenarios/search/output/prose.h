// What a search found, for people. It is safe to print on a terminal.
#pragma once

#include <string>

#include "scenarios/search/compare.h"
#include "scenarios/search/hunt.h"

namespace tabletop::search {

// One line, with the run's digest.
std::string TellSeed(const runner::Result& result);
std::string Tell(const SweepSummary& summary);

// Part of a line.
std::string Tell(const Size& size);
std::string Tell(const Shrunk& shrunk);

// The tables in these two are also Markdown.
std::string Tell(const Comparison& comparison, const std::array<std::string, 2>& names);
std::string Tell(const std::vector<Catch>& catches);

}  // namespace tabletop::search
