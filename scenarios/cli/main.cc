#include "scenarios/cli/cli.h"

int main(int argc, char** argv) { return tabletop::cli::Main(argc, argv); }
