#include "faults/needs.h"

#include <algorithm>
#include <array>
#include <utility>

#include "faults/triggers.h"

namespace tabletop::faults {
namespace {

Service ServiceOfRole(Role role) {
  return role == Role::kLockLeader   ? Service::kLockCell
         : role == Role::kFileLeader ? Service::kFiles
                                     : Service::kTables;
}

std::optional<Service> ServiceOfProcess(std::string_view process) {
  if (process.empty() || process == "client") return std::nullopt;
  if (process == "lock") return Service::kLockCell;
  return process == "file-master" || process == "chunkserver" ? Service::kFiles : Service::kTables;
}

// The name of an event or a probe starts with the part that tells of it.
std::optional<Service> ServiceOfTrigger(std::string_view name) {
  if (name.starts_with(kProbePrefix)) name.remove_prefix(kProbePrefix.size());
  const std::string_view part = name.substr(0, name.find('.'));
  if (part == "lock") return Service::kLockCell;
  if (part == "files") return Service::kFiles;
  constexpr std::array kOfTables = {"master", "tablet", "catalog", "client", "storage"};
  return std::ranges::count(kOfTables, part) > 0 ? std::optional(Service::kTables) : std::nullopt;
}

}  // namespace

std::optional<Need> FindUnmetNeed(const Fault& fault, Services running) {
  for (const auto& [key, target] : {std::pair("target", &fault.target), std::pair("peer", &fault.peer)}) {
    for (const Target::Term& term : target->terms) {
      if (term.form != Target::Form::kRole || running.Has(ServiceOfRole(term.role))) continue;
      return Need{key, Target{{term}}.Format(), ServiceOfRole(term.role)};
    }
  }
  if (const auto service = ServiceOfProcess(fault.process); service && !running.Has(*service)) {
    return Need{"process", fault.process, *service};
  }
  if (const auto service = ServiceOfTrigger(fault.on); service && !running.Has(*service)) {
    return Need{"on", fault.on, *service};
  }
  return std::nullopt;
}

}  // namespace tabletop::faults
