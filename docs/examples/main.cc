// The whole `tabletop` program, with one more workload and one more check.
#include "booking.h"
#include "scenarios/cli/cli.h"
#include "short_replay.h"

int main(int argc, char** argv) {
  namespace checks = tabletop::checks;
  namespace workloads = tabletop::workloads;
  workloads::Kinds().push_back({"booking", "buyers race for seats", workloads::New<workloads::Booking>});
  checks::Kinds().push_back({"short-replay", checks::New<checks::ShortReplay>});
  return tabletop::cli::Main(argc, argv);
}
