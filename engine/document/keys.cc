#include "engine/document/keys.h"

#include <fmt/core.h>

#include <algorithm>

namespace tabletop::document {

absl::Status About(const Node& node, const absl::Status& status) {
  return status.ok() ? status : node.Error(fmt::format("{}: {}", node.key, MessageOf(status)));
}

absl::Status At(const Node& node, const absl::Status& status) {
  return status.ok() ? status : node.Error(MessageOf(status));
}

absl::StatusOr<std::string> ValueOf(const Node& node) {
  if (node.shape == Node::Shape::kValue) return node.text;
  return node.Error(fmt::format("{:?} takes a single value, not a {}", node.key,
                                node.shape == Node::Shape::kList ? "list" : "table"));
}

absl::StatusOr<std::vector<std::string>> ValuesOf(const Node& node) {
  if (node.shape == Node::Shape::kValue) return std::vector{node.text};
  std::vector<std::string> values;
  for (const Node& item : node.children) {
    if (node.shape != Node::Shape::kList || item.shape != Node::Shape::kValue) {
      return node.Error(fmt::format("{:?} takes a list of values, like [a, b]", node.key));
    }
    values.push_back(item.text);
  }
  return values;
}

absl::Status ExpectTable(const Node& node) {
  if (node.shape == Node::Shape::kTable) return absl::OkStatus();
  return node.Error(fmt::format("{0} must be a table; start it with the line [{0}]", node.key));
}

absl::Status ExpectTables(const Node& node) {
  const auto is_table = [](const Node& item) { return item.shape == Node::Shape::kTable; };
  if (node.shape == Node::Shape::kList && std::ranges::all_of(node.children, is_table)) return absl::OkStatus();
  return node.Error(
      fmt::format("{0} must be a list of tables; start each with the line [[{0}]], or set {0}.0.KEY", node.key));
}

Names NamesOf(const std::vector<Setting>& keys, Names others) {
  for (const Setting& key : keys) others.push_back(key.name);
  return others;
}

absl::Status UnknownKey(const Node& node, std::string_view where, const Names& known) {
  return node.Error(fmt::format("unknown key {:?} {}{}", node.key, where, Suggest(node.key, known)));
}

absl::Status ReadKey(const Node& node, std::string_view where, const std::vector<Setting>& keys, Names others) {
  const auto key = std::ranges::find(keys, node.key, &Setting::name);
  if (key == keys.end()) return UnknownKey(node, where, NamesOf(keys, std::move(others)));
  ASSIGN_OR_RETURN(const std::string text, ValueOf(node));
  return About(node, key->Parse(text));
}

}  // namespace tabletop::document
