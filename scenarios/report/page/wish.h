#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/runtime/status.h"
#include "scenarios/history/operation.h"
#include "scenarios/runner/row_name.h"

namespace tabletop::page {

// Operations that a user wants to see: the first few of a row or a client that end at some time or later.
struct Wish {
  std::string text;
  runner::RowName row;
  std::optional<int64_t> client;
  Duration from{};

  // "register/r0000012" or "client-3", and then perhaps "@21.5s".
  static absl::StatusOr<Wish> Parse(const std::string& text);
  bool Matches(const history::Operation& operation) const;
};

}  // namespace tabletop::page
