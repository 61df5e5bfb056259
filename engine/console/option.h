// Reads the values of a command's options. An error starts with the option's name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/runtime/setting.h"

namespace tabletop::cli {

// `status`, as an error in the value of `option`.
absl::Status AboutOption(std::string_view option, const absl::Status& status);
// Sets the variable of `option`, such as {"--for", Bounded{&limit, 1ms, kForever}}, if its text was given.
absl::Status ReadOption(const Setting& option, const std::optional<std::string>& text);

}  // namespace tabletop::cli
