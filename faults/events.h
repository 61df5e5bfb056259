// What the injector tells observers, from the director.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/fields.h"

namespace tabletop::faults {

struct FaultStruck {
  static constexpr std::string_view kName = "fault.struck";
  uint64_t strike = 0;  // Its place in Injector::strikes().
  std::string kind;
  std::string target;
  std::vector<uint32_t> machines;
  TT_FIELDS(strike, kind, target, machines);
};

struct FaultLifted {
  static constexpr std::string_view kName = "fault.lifted";
  uint64_t strike = 0;
  std::string kind;
  std::string target;
  TT_FIELDS(strike, kind, target);
};

// A `corruption` fault has silently damaged a file.
struct FileDamaged {
  static constexpr std::string_view kName = "fault.file-damaged";
  std::string process;
  std::string file;
  std::string manner;
  TT_FIELDS(process, file, manner);
};

// Said once, by the first damage that the promise does not cover.
struct BudgetExceeded {
  static constexpr std::string_view kName = "fault.budget-exceeded";
  std::string reason;
  TT_FIELDS(reason);
};

}  // namespace tabletop::faults
