#include "scenarios/cli/cli.h"

#include "scenarios/cli/guard.h"

namespace tabletop::cli {
namespace {

constexpr CommandEntry kCommands[] = {
    {"run", "Run one scenario under one seed, and tell what happened", [] { return Guarded(NewRunCommand()); }},
    {"shell", "Work on a live simulated cluster, at a prompt or from a script", NewShellCommand},
    {"sweep", "Run many seeds, of one scenario or of random ones, in search of a failure", NewSweepCommand},
    {"shrink", "Cut a failing scenario down to what its failure needs", NewShrinkCommand},
    {"compare", "Put two scenarios through the same incidents, and say which does better", NewCompareCommand},
    {"hunt", "Time how soon a random sweep finds each planted bug", NewHuntCommand},
    {"check", "Check a history file for linearizability", NewCheckCommand},
    {"bugs", "List the bugs that --bug can plant", NewBugsCommand},
    {"mystery", "Set a student an unnamed bug to find, or check the answer", NewMysteryCommand},
};

constexpr Commands kTabletop = {
    "tabletop", "Bigtable, with its file system and lock service, on a deterministic simulator.",
    "Exit status: 0, every check held; 1, a check failed; 2, bad usage or input.", kCommands};

}  // namespace

Exit Execute(std::vector<std::string> words, const Console& console) {
  return kTabletop.Execute(std::move(words), console);
}

int Main(int argc, char** argv) { return kTabletop.Main(argc, argv); }

}  // namespace tabletop::cli
