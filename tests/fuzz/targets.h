// The project's decoders, each as a function that takes any bytes and must neither crash, hang nor swell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tabletop::fuzz {

struct Target {
  std::string_view name;
  // Gives whether the input got past every check and was put to use.
  bool (*run)(std::string_view input);
  // Good inputs, made by the project's own encoders.
  std::vector<std::string> (*seeds)();
};

extern const Target kFrames;
extern const Target kMessages;
extern const Target kLogs;
extern const Target kSstables;
extern const Target kScenarios;
extern const Target kScripts;

inline constexpr const Target* kTargets[] = {&kFrames, &kMessages, &kLogs, &kSstables, &kScenarios, &kScripts};

}  // namespace tabletop::fuzz
