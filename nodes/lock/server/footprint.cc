// Which nodes a change might alter. Naming too many costs only invalidations; Cell::Changed checks for too few.
#include "engine/runtime/overloaded.h"
#include "nodes/lock/client/path.h"
#include "nodes/lock/server/cell.h"

namespace tabletop::lock {
namespace {

void AddWithParent(const std::string& path, std::set<std::string>& paths) {
  paths.insert(path);
  paths.emplace(ParentOf(path));
}

}  // namespace

std::set<std::string> Cell::Footprint(const Change& change) const {
  std::set<std::string> paths;
  const auto end = [&](SessionId session) {
    const SessionRecord* record = FindSession(session);
    if (record == nullptr) return;
    for (const auto& [id, handle] : record->handles) AddFootprintOfLeaving({session, id}, handle, paths);
  };
  std::visit(Overloaded{[&](const ExpireSession& command) { end(command.session); },
                        [&](const CloseSession& command) { end(command.session); },
                        [&](const EndLockDelay& command) { AddWithParent(command.path, paths); },
                        [&](const Perform& request) {
                          if (!Recall(request)) AddFootprint(request.session, request.operation, paths);
                        },
                        [](const auto& /*other*/) {}},
             change);
  return paths;
}

void Cell::AddFootprint(SessionId session, const Operation& operation, std::set<std::string>& paths) const {
  const auto put = [&](const std::string& path) {
    for (const std::string_view above : state_.tree.Lineage(path)) paths.emplace(above);
  };
  // Calls `add` if the handle is open on a node.
  const auto through = [&](HandleId id, const auto& add) {
    const std::map<HandleId, HandleRecord>& handles = FindSession(session)->handles;
    const auto found = handles.find(id);
    if (found != handles.end() && InodeOf(found->second) != nullptr) add(found->second);
  };
  const auto set = [&](const HandleRecord& handle) { paths.insert(handle.path); };
  const auto leave = [&](HandleId id) {
    through(id, [&](const HandleRecord& handle) { AddFootprintOfLeaving({session, id}, handle, paths); });
  };
  const auto contend = [&](HandleId id, const std::string& path, LockMode mode) {
    const Lock& lock = state_.tree.Find(path)->lock;
    const HandleRef asker{session, id};
    if (!lock.holders().contains(asker) && (lock.Admits(mode) || lock.Involves(asker))) paths.insert(path);
  };

  const Overloaded add{[&](const WriteFile& write) { put(write.path); },
                       [&](const RemoveFile& remove) { AddWithParent(remove.path, paths); },
                       [&](const OpenHandle& open) {
                         if (open.options.create != OpenOptions::Create::kNo && state_.tree.Find(open.path) == nullptr)
                           put(open.path);
                       },
                       [&](const CloseHandle& close) { leave(close.handle); },
                       [&](const SetContents& change) { through(change.handle, set); },
                       [&](const SetAccessList& change) { through(change.handle, set); },
                       [&](const DeleteNode& remove) {
                         through(remove.handle, [&](const HandleRecord& handle) { AddWithParent(handle.path, paths); });
                       },
                       [&](const RequestLock& request) {
                         through(request.handle, [&](const HandleRecord& handle) {
                           contend(request.handle, handle.path, request.mode);
                         });
                       },
                       [&](const DropLock& drop) { leave(drop.handle); },
                       [&](const Claim& claim) {
                         through(claim.handle, [&](const HandleRecord& handle) {
                           contend(claim.handle, handle.path, LockMode::kExclusive);
                         });
                         if (state_.tree.Find(claim.path) == nullptr) put(claim.path);
                       }};
  std::visit(add, operation);
}

void Cell::AddFootprintOfLeaving(HandleRef handle, const HandleRecord& record, std::set<std::string>& paths) const {
  const Inode* inode = InodeOf(record);
  if (inode == nullptr) return;
  if (IsFleeting(inode->node.kind)) AddWithParent(record.path, paths);
  if (inode->lock.Involves(handle)) paths.insert(record.path);
}

}  // namespace tabletop::lock
