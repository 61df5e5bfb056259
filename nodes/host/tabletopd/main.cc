#include "nodes/host/tabletopd/cli.h"

int main(int argc, char** argv) { return tabletop::tabletopd::Main(argc, argv); }
