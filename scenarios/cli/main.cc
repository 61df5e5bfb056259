#include <mimalloc.h>

#include "scenarios/cli/cli.h"

int main(int argc, char** argv) {
#if !__has_feature(address_sanitizer)
  mi_option_enable(mi_option_large_os_pages);  // A run hops between thousands of processes' memory.
#endif
  return tabletop::cli::Main(argc, argv);
}
