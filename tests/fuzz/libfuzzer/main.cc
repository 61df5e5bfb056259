// tabletop-fuzz TARGET CORPUS [FLAG]...  adds the target's seeds to that directory, and runs libFuzzer on it.
// tabletop-fuzz TARGET FILE              runs one input again.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "tests/fuzz/targets.h"

namespace {

using tabletop::fuzz::kTargets;
using tabletop::fuzz::Target;

const Target* chosen = nullptr;

void Sow(const std::filesystem::path& corpus) {
  std::filesystem::create_directories(corpus);
  for (int number = 0; const std::string& seed : chosen->seeds()) {
    std::ofstream(corpus / ("seed-" + std::to_string(++number)), std::ios::binary) << seed;
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  char** const words = *arguments;
  const auto* const named = std::ranges::find(kTargets, *count > 2 ? words[1] : "", &Target::name);
  if (named == std::end(kTargets)) {
    std::cerr << "usage: tabletop-fuzz TARGET CORPUS|FILE [libFuzzer's flags]\ntargets:";
    for (const Target* target : kTargets) std::cerr << ' ' << target->name;
    std::cerr << '\n';
    std::exit(2);
  }
  chosen = *named;
  if (!std::filesystem::is_regular_file(words[2])) Sow(words[2]);

  // libFuzzer would take the target's name for another corpus.
  words[1] = words[0];
  ++*arguments;
  --*count;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  chosen->run({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
