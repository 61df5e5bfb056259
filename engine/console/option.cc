#include "engine/console/option.h"

#include <fmt/core.h>

namespace tabletop::cli {

absl::Status AboutOption(std::string_view option, const absl::Status& status) {
  return status.ok() ? status : absl::InvalidArgumentError(fmt::format("{}: {}", option, MessageOf(status)));
}

absl::Status ReadOption(const Setting& option, const std::optional<std::string>& text) {
  return text ? AboutOption(option.name, option.Parse(*text)) : absl::OkStatus();
}

}  // namespace tabletop::cli
