// Errors, as Google's clients must see them. They try again after UNAVAILABLE and DEADLINE_EXCEEDED.
#pragma once

#include <fmt/core.h>

#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::gateway {

template <typename... Arguments>
absl::Status Invalid(fmt::format_string<const Arguments&...> cause, const Arguments&... arguments) {
  return absl::InvalidArgumentError(fmt::format(cause, arguments...));
}

// `status`, with the place in the request that it is about.
absl::Status At(std::string_view place, const absl::Status& status);
// A client's text, quoted, and cut to a length that suits a message.
std::string Cite(std::string_view text);

bool IsMissingFamily(const absl::Status& status);

// What to answer when the client library gives `status`. A time-out of work that is not safe to do twice is UNKNOWN.
absl::Status ForClient(absl::Status status, bool unrepeatable);

}  // namespace tabletop::gateway
