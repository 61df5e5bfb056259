// Hashes that are the same in every run, build and release.
#pragma once

#include <cstdint>
#include <string_view>

namespace tabletop {

// XXH3.
uint64_t Checksum(std::string_view bytes, uint64_t seed = 0);

// Scrambles a word, one to one (the SplitMix64 finaliser).
constexpr uint64_t Scramble(uint64_t word) {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

// Folds `word` into a running hash. Order matters.
constexpr uint64_t Mix(uint64_t hash, uint64_t word) { return Scramble((hash + 0x9e3779b97f4a7c15) ^ word); }

// For names known at compile time.
constexpr uint64_t HashName(std::string_view name) {
  uint64_t hash = 0;
  for (const char letter : name) hash = Mix(hash, static_cast<unsigned char>(letter));
  return hash;
}

}  // namespace tabletop
