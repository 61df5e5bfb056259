#include "nodes/gateway/names.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "nodes/client/table.h"
#include "nodes/gateway/statuses.h"

namespace tabletop::gateway {
namespace {

// The ids in "COLLECTION/ID/COLLECTION/ID...".
template <size_t Size>
absl::StatusOr<std::array<std::string_view, Size>> IdsOf(std::string_view name,
                                                         const std::string_view (&collections)[Size]) {
  std::array<std::string_view, Size> ids;
  std::string_view rest = name;
  const auto next = [&] {
    const std::string_view part = rest.substr(0, rest.find('/'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    return part;
  };
  bool well_formed = !name.ends_with('/');
  for (size_t i = 0; i < Size; ++i) well_formed = well_formed && next() == collections[i] && !(ids[i] = next()).empty();
  if (well_formed && rest.empty()) return ids;

  std::string form;
  for (const std::string_view collection : collections) form.append("/").append(collection).append("/ID");
  return Invalid("the name {} is not of the form {}", Cite(name), form.substr(1));
}

// '_' is doubled, and a byte that a stored name cannot have there becomes '_' and two hexadecimal digits.
void AppendEscaped(std::string& stored, std::string_view id) {
  for (const char letter : id) {
    if (absl::ascii_isalnum(letter) || (letter == '-' && !stored.empty())) {
      stored += letter;
    } else {
      stored += letter == '_' ? "__" : fmt::format("_{:02x}", static_cast<unsigned char>(letter));
    }
  }
  stored += '.';
}

std::string Unescape(std::string_view escaped) {
  std::string id;
  while (!escaped.empty()) {
    const std::string_view code = escaped.substr(0, escaped[0] != '_' ? 1 : escaped.starts_with("__") ? 2 : 3);
    unsigned char letter = code[0];
    std::from_chars(code.data() + 1, code.data() + code.size(), letter, 16);
    id += static_cast<char>(letter);
    escaped.remove_prefix(code.size());
  }
  return id;
}

bool LooksQualified(std::string_view stored) { return std::ranges::count(stored, '.') >= 2; }

}  // namespace

absl::StatusOr<std::string_view> ProjectIdOf(std::string_view name) {
  ASSIGN_OR_RETURN(const auto ids, IdsOf(name, {"projects"}));
  return ids.back();
}

absl::StatusOr<std::string_view> InstanceIdOf(std::string_view name) {
  ASSIGN_OR_RETURN(const auto ids, IdsOf(name, {"projects", "instances"}));
  return ids.back();
}

absl::StatusOr<std::string_view> MemberIdOf(std::string_view name, std::string_view collection) {
  ASSIGN_OR_RETURN(const auto ids, IdsOf(name, {"projects", "instances", collection}));
  return ids.back();
}

absl::StatusOr<std::string> StoredName(std::string_view name) {
  ASSIGN_OR_RETURN(const auto ids, IdsOf(name, {"projects", "instances", "tables"}));
  const auto [project, instance, table] = ids;
  RETURN_IF_ERROR(client::ValidateName("table", table));
  std::string stored;
  if (project != kHome || instance != kHome || LooksQualified(table)) {
    AppendEscaped(stored, project);
    AppendEscaped(stored, instance);
  }
  stored += table;
  if (client::ValidateName("table", stored).ok()) return stored;
  return Invalid("the name {} is too long; shorten its project or instance", Cite(name));
}

std::optional<TablePath> PathOf(std::string_view stored) {
  std::string_view rest = stored;
  const auto next = [&] {
    if (!LooksQualified(stored)) return std::string(kHome);
    const std::string_view part = rest.substr(0, rest.find('.'));
    rest.remove_prefix(part.size() + 1);
    return Unescape(part);
  };
  const std::string project = next();
  const std::string instance = next();
  const TablePath path{fmt::format("projects/{}/instances/{}", project, instance), std::string(rest)};
  return StoredName(path.name()).value_or("") == stored ? std::optional(path) : std::nullopt;
}

}  // namespace tabletop::gateway
