#include "nodes/files/master/tree.h"

#include <fmt/format.h>

#include "engine/runtime/describe.h"

namespace tabletop::files {
namespace {

template <typename Kind>
absl::Status CheckFields(const Kind& edit) {
  if constexpr (requires { edit.path; }) RETURN_IF_ERROR(CheckPath(edit.path));
  if constexpr (requires { edit.from; }) {
    RETURN_IF_ERROR(CheckPath(edit.from));
    RETURN_IF_ERROR(CheckPath(edit.to));
  }
  if constexpr (requires { edit.replicas; }) {
    if (edit.replicas < 1 || edit.replicas > kMaxCopies) {
      return absl::InvalidArgumentError(
          fmt::format("{} cannot have {} replicas; ask for 1 to {}", Quote(edit.path), edit.replicas, kMaxCopies));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckPath(std::string_view path) {
  if (!path.empty() && path.size() <= kMaxPathSize) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("a path has 1 to {} bytes, and this one would have {}", kMaxPathSize, path.size()));
}

absl::Status CheckEdit(const Edit& edit) {
  RETURN_IF_ERROR(std::visit([](const auto& kind) { return CheckFields(kind); }, edit));
  const auto* rename = std::get_if<RenameTree>(&edit);
  if (rename == nullptr || !Tree(rename->from).Contains(Tree(rename->to).root())) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("{} cannot move to {}, which is within it", Quote(rename->from), Quote(rename->to)));
}

}  // namespace tabletop::files
