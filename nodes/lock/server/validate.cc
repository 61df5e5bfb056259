// The limits that a request must keep to, whatever the cell holds.
#include <fmt/core.h>

#include "engine/runtime/overloaded.h"
#include "nodes/lock/client/path.h"
#include "nodes/lock/server/cell.h"

namespace tabletop::lock {
namespace {

constexpr ByteCount kMaxAccessListSize = 4 * kKiB;

absl::Status CheckFile(std::string_view path, std::string_view contents) {
  RETURN_IF_ERROR(CheckPath(path));
  return CheckSize(fmt::format("the file {}", Quote(path)), contents.size(), kMaxContentsSize);
}

absl::Status CheckAccess(const AccessList& access) {
  if (access.owners.empty()) return absl::InvalidArgumentError("nobody could change that access list; name an owner");
  return CheckSize("an access list", codec::Measure(access), kMaxAccessListSize);
}

absl::Status CheckCondition(const Condition& condition) {
  return condition.sequencer ? CheckSize("a path", condition.sequencer->path.size(), kMaxPathSize) : absl::OkStatus();
}

absl::Status CheckOpen(const OpenHandle& open) {
  const OpenOptions& options = open.options;
  RETURN_IF_ERROR(CheckFile(open.path, options.contents));
  if (options.access) RETURN_IF_ERROR(CheckAccess(*options.access));
  const bool file = options.kind == NodeKind::kFile || options.kind == NodeKind::kEphemeral;
  if (!file && (options.kind != NodeKind::kDirectory || !options.contents.empty())) {
    return absl::InvalidArgumentError(fmt::format(
        "{} can be created as a file, an ephemeral file, or a directory with no contents", Quote(open.path)));
  }
  if (options.lock_delay >= 0s && options.lock_delay <= kMaxLockDelay) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("a lock-delay of {} is not between 0s and {}",
                                                FormatDuration(options.lock_delay), FormatDuration(kMaxLockDelay)));
}

}  // namespace

absl::Status Validate(const Perform& request) {
  RETURN_IF_ERROR(CheckPrincipal(request.principal));
  const Operation& operation = request.operation;
  const bool by_path = std::holds_alternative<WriteFile>(operation) || std::holds_alternative<RemoveFile>(operation);
  if (!request.session && !by_path) return absl::InvalidArgumentError("that change needs a session");

  const Overloaded check{[](const WriteFile& write) { return CheckFile(write.path, write.contents); },
                         [](const RemoveFile& remove) { return CheckPath(remove.path); },
                         [](const OpenHandle& open) { return CheckOpen(open); },
                         [](const SetContents& set) {
                           RETURN_IF_ERROR(CheckCondition(set.condition));
                           return CheckSize("a file", set.contents.size(), kMaxContentsSize);
                         },
                         [](const SetAccessList& set) {
                           RETURN_IF_ERROR(CheckCondition(set.condition));
                           return CheckAccess(set.access);
                         },
                         [](const DeleteNode& remove) { return CheckCondition(remove.condition); },
                         [](const Claim& claim) { return CheckFile(claim.path, claim.contents); },
                         [](const auto& /*other*/) { return absl::OkStatus(); }};
  return std::visit(check, operation);
}

}  // namespace tabletop::lock
