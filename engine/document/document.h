// TOML with overrides, as a tree of text in which every value knows where it came from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/status.h"

namespace tabletop::document {

struct Node {
  enum class Shape { kValue, kList, kTable };

  Shape shape = Shape::kTable;
  std::string key;             // Its name in its table, or its index in its list.
  std::string place;           // "pdu-loss.toml:14", or "--set cluster.pdus=4".
  std::string text;            // A value of any type, so that 1, 1.0 and "1" mean the same.
  std::vector<Node> children;  // In the order written.

  // Null if there is none.
  const Node* Find(std::string_view child_key) const;
  // The deepest node on a path such as "fault.0.target".
  const Node& Nearest(std::string_view path) const;
  // INVALID_ARGUMENT, starting with its place.
  absl::Status Error(std::string_view message) const;
};

absl::StatusOr<Node> Parse(std::string_view text, std::string_view file_name);

// Applies "KEY=VALUE". A value in quotes or brackets is TOML, and any other is bare text. The index one past the end of
// a list adds to it.
absl::Status Override(Node& root, std::string_view assignment);

// `text` as a TOML string.
std::string QuoteToml(std::string_view text);

}  // namespace tabletop::document
