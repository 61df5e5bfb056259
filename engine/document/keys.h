// From a document's nodes to settings. Each error starts with the place of the node at fault.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/document/document.h"
#include "engine/runtime/setting.h"

namespace tabletop::document {

using Names = std::vector<std::string_view>;

// `status`, as an error in the value of `node`.
absl::Status About(const Node& node, const absl::Status& status);
// The same, for a message that names its key already.
absl::Status At(const Node& node, const absl::Status& status);
absl::StatusOr<std::string> ValueOf(const Node& node);
// A single value stands for a list of one.
absl::StatusOr<std::vector<std::string>> ValuesOf(const Node& node);
absl::Status ExpectTable(const Node& node);
absl::Status ExpectTables(const Node& node);
Names NamesOf(const std::vector<Setting>& keys, Names others = {});
absl::Status UnknownKey(const Node& node, std::string_view where, const Names& known);
// Sets whichever of `keys` the node names. `others` are the table's remaining keys, for the suggestion.
absl::Status ReadKey(const Node& node, std::string_view where, const std::vector<Setting>& keys, Names others = {});

}  // namespace tabletop::document
