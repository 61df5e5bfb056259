// Scenarios as TOML. What is read is valid. An error starts with its place, "pdu-loss.toml:14: " or "--set a.b=c: ".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/status.h"
#include "scenarios/spec/scenario.h"

namespace tabletop::spec {

inline constexpr ByteCount kMaxFileSize = 4 * kMiB;

// Each of `overrides` is "KEY=VALUE", such as "cluster.pdus=4" or "workload.0.rate=50".
absl::StatusOr<Scenario> Parse(std::string_view text, std::string_view file_name,
                               const std::vector<std::string>& overrides = {});

// Reads the file at `path_or_name`, or failing that the shipped scenario of that name.
absl::StatusOr<Scenario> Load(const std::string& path_or_name, const std::vector<std::string>& overrides = {});

// Text that parses to the very same scenario. Keys at their defaults are left out, but for `duration` and `seed`.
std::string Format(Scenario scenario);

// Writes Format's text to `path`.
absl::Status Save(const Scenario& scenario, const std::string& path);

// Whether a key of [[fault]] may be a list.
inline bool HoldsTargets(std::string_view key) { return key == "target" || key == "peer"; }

}  // namespace tabletop::spec
