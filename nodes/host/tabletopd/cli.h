#pragma once

namespace tabletop::tabletopd {

// The whole program. Gives its exit status.
int Main(int argc, char** argv);

}  // namespace tabletop::tabletopd
