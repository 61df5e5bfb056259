#include <csignal>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "engine/console/command.h"
#include "engine/console/text.h"
#include "scenarios/emulator/emulator.h"
#include "scenarios/search/random_scenario.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::emulator {
namespace {

absl::Status Main(const std::vector<std::string>& words) {
  ASSIGN_OR_RETURN(const Flags flags, ParseFlags(words));
  if (flags.help || flags.version) {
    std::cout << (flags.help ? kUsage : "tabletop-emulator " TABLETOP_VERSION "\n");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const spec::Scenario outline, flags.scenario ? spec::Load(*flags.scenario) : PlainScenario());
  ASSIGN_OR_RETURN(spec::Scenario scenario, search::MakeUp(outline, flags.seed.value_or(outline.seed)));
  if (flags.scenario) {
    std::cerr << "Outside clients call when they like, so this run cannot be repeated, even with the same seed.\n";
  }
  return Emulate(std::move(scenario), flags.place, std::cout, std::cerr);
}

}  // namespace
}  // namespace tabletop::emulator

int main(int argc, char** argv) {
  // It has nothing to save, and goes on serving when nobody reads what it prints.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { std::_Exit(EXIT_SUCCESS); });
  std::signal(SIGPIPE, SIG_IGN);

  const absl::Status status = tabletop::emulator::Main({argv + 1, argv + argc});
  if (status.ok()) return EXIT_SUCCESS;
  std::cerr << tabletop::Printable(tabletop::MessageOf(status)) << '\n';
  return static_cast<int>(tabletop::cli::Exit::kBadInput);
}
