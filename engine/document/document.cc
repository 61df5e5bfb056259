#include "engine/document/document.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <functional>
#include <sstream>

namespace tabletop::document {
namespace {

// Far deeper than any real file, and far too shallow to exhaust the stack.
constexpr size_t kMaxDepth = 16;
// toml++ nests a table for each dot of a key, with no bound of its own.
constexpr ptrdiff_t kMaxDotsInLine = 1000;

using PlaceOf = std::function<std::string(const toml::source_region&)>;

std::string Print(const toml::node& value) {
  std::ostringstream out;
  out << toml::toml_formatter(value, toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string TextOf(const toml::node& value) {
  if (value.is_string()) return value.as_string()->get();
  if (value.is_floating_point()) return fmt::format("{}", value.as_floating_point()->get());
  return Print(value);
}

absl::StatusOr<Node> Convert(const toml::node& from, std::string key, const PlaceOf& place_of, size_t depth) {
  Node node{.key = std::move(key), .place = place_of(from.source())};
  if (depth > kMaxDepth) return node.Error("tables and lists are nested too deeply");

  std::vector<std::pair<std::string, const toml::node*>> children;
  if (const toml::table* table = from.as_table()) {
    for (const auto& [name, child] : *table) children.emplace_back(name.str(), &child);
    std::ranges::sort(children, std::less(), [](const auto& child) { return child.second->source().begin; });
  } else if (const toml::array* list = from.as_array()) {
    node.shape = Node::Shape::kList;
    for (const toml::node& child : *list) children.emplace_back(std::to_string(children.size()), &child);
  } else {
    node.shape = Node::Shape::kValue;
    node.text = TextOf(from);
  }
  for (auto& [name, child] : children) {
    ASSIGN_OR_RETURN(node.children.emplace_back(), Convert(*child, std::move(name), place_of, depth + 1));
  }
  return node;
}

absl::StatusOr<Node> ParseToml(std::string_view text, const PlaceOf& place_of) {
  toml::source_region line{};
  for (const auto letters : absl::StrSplit(std::string(text), '\n')) {
    ++line.begin.line;
    if (std::ranges::count(letters, '.') <= kMaxDotsInLine) continue;
    return Node{.place = place_of(line)}.Error(fmt::format("the line has over {} dots; break it up", kMaxDotsInLine));
  }
  try {
    return Convert(toml::parse(text), "", place_of, 0);
  } catch (const toml::parse_error& error) {
    return Node{.place = place_of(error.source())}.Error(fmt::format(
        R"(not valid TOML: {} (write UTF-8, with text and durations in quotes: at = "60s"))", error.description()));
  }
}

absl::StatusOr<Node> ParseAssigned(const std::string& text, const std::string& place) {
  if (text.find_first_of("\"'[{") != 0) return Node{.shape = Node::Shape::kValue, .place = place, .text = text};
  ASSIGN_OR_RETURN(Node table, ParseToml("value = " + text, [&](const toml::source_region&) { return place; }));
  return std::move(table.children.front());
}

bool IsIndex(std::string_view key) { return !key.empty() && std::ranges::all_of(key, absl::ascii_isdigit); }

// The child `key` of `parent`, which is made if need be. Errors are at `place`.
absl::StatusOr<Node*> Descend(Node& parent, const std::string& key, const std::string& place) {
  const Node added{.key = key, .place = place};
  if (parent.shape == Node::Shape::kValue) return added.Error(fmt::format("{} is a value, not a table", parent.key));
  const auto found = std::ranges::find(parent.children, key, &Node::key);
  if (found != parent.children.end()) return &*found;

  if (parent.children.empty() && !parent.key.empty() && IsIndex(key)) parent.shape = Node::Shape::kList;
  if (parent.shape == Node::Shape::kList && key != std::to_string(parent.children.size())) {
    return added.Error(fmt::format("there is no {0}.{1}; the file has {2}, numbered from 0, and {0}.{2} adds one",
                                   parent.key, key, parent.children.size()));
  }
  return &parent.children.emplace_back(added);
}

}  // namespace

const Node* Node::Find(std::string_view child_key) const {
  const auto found = std::ranges::find(children, child_key, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

const Node& Node::Nearest(std::string_view path) const {
  if (const Node* whole = Find(path)) return *whole;  // A quoted key may hold dots.
  const size_t dot = path.find('.');
  const Node* child = dot == std::string_view::npos ? nullptr : Find(path.substr(0, dot));
  return child == nullptr ? *this : child->Nearest(path.substr(dot + 1));
}

absl::Status Node::Error(std::string_view message) const {
  return absl::InvalidArgumentError(fmt::format("{}: {}", place, message));
}

absl::StatusOr<Node> Parse(std::string_view text, std::string_view file_name) {
  return ParseToml(text, [file_name](const toml::source_region& source) {
    return fmt::format("{}:{}", file_name, std::max(source.begin.line, 1U));
  });
}

absl::Status Override(Node& root, std::string_view assignment) {
  const Node origin{.place = fmt::format("--set {}", assignment)};
  std::vector<std::string> sides = absl::StrSplit(std::string(assignment), absl::MaxSplits('=', 1));
  for (std::string& side : sides) absl::StripAsciiWhitespace(&side);
  const std::vector<std::string> path = absl::StrSplit(sides.front(), '.');
  if (sides.size() != 2 || path.size() > kMaxDepth || std::ranges::count(path, "") > 0) {
    return origin.Error("write KEY=VALUE, like cluster.pdus=4 or workload.0.rate=50");
  }

  ASSIGN_OR_RETURN(Node value, ParseAssigned(sides.back(), origin.place));
  Node* node = &root;
  for (const std::string& key : path) {
    ASSIGN_OR_RETURN(node, Descend(*node, key, origin.place));
  }
  value.key = path.back();
  *node = std::move(value);
  return absl::OkStatus();
}

std::string QuoteToml(std::string_view text) { return Print(toml::value<std::string>(text)); }

}  // namespace tabletop::document
