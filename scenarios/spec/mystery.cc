#include "scenarios/spec/mystery.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/hash.h"
#include "faults/bugs.h"

namespace tabletop::spec {

absl::Status CheckBug(std::string_view bug) {
  if (!bug.starts_with(kMysteryPrefix)) return faults::CheckBugName(bug);
  const std::string_view number = bug.substr(kMysteryPrefix.size());
  const auto allowed = [](char letter) { return absl::ascii_isalnum(letter) || letter == '-'; };
  if (!number.empty() && std::ranges::all_of(number, allowed)) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{:?} is not a student's number; use letters, digits and '-'", number));
}

// Each bug draws a lot, so planting one more changes few students' bugs, and only to the new one.
std::string Unmask(std::string_view bug) {
  if (!bug.starts_with(kMysteryPrefix)) return std::string(bug);
  const uint64_t student = Checksum(absl::AsciiStrToLower(std::string(bug)));
  const auto lot = [student](const faults::Bug& planted) { return Checksum(planted.name, student); };
  return std::string(std::ranges::max(faults::PlantedBugs(), {}, lot).name);
}

}  // namespace tabletop::spec
