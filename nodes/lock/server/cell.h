#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/paxos/state_machine.h"
#include "engine/runtime/env.h"
#include "nodes/lock/server/receipts.h"
#include "nodes/lock/server/tree.h"

namespace tabletop::lock {

inline constexpr size_t kMaxSessions = 250'000;
inline constexpr size_t kMaxHandles = 10'000;  // Of one session.

// INVALID_ARGUMENT if it could never be carried out. Only a request that passes may be logged.
absl::Status Validate(const Perform& request);

// What the replicas agree on: sessions, handles, nodes and locks. It has no clock, and uses its Env only for events.
class Cell final : public paxos::StateMachine {
 public:
  struct HandleRecord {
    std::string path;
    uint64_t instance = 0;
    Duration lock_delay{};
    TT_FIELDS(path, instance, lock_delay);
  };

  struct SessionRecord {
    Duration lease{};
    Token token;
    std::string principal;
    paxos::Era era = 0;  // In a later one, the cell may have forgotten some of what it told this session.
    std::map<HandleId, HandleRecord> handles;
    std::set<std::string> cached_areas;
    Receipts receipts;
    TT_FIELDS(lease, token, principal, era, handles, cached_areas, receipts);
  };

  // What a leader must know of the commands as they are applied.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void OnOpened(SessionId session) = 0;
    virtual void OnEnded(SessionId session) = 0;
    virtual void OnChanged(std::string_view path) = 0;
    virtual void OnDelayed(const std::string& path, const Lock& lock) = 0;
    virtual void OnLetter(SessionId session, Letter letter) = 0;
  };

  explicit Cell(Env& env);

  // Takes an encoded Command, and gives an encoded Outcome. It gives nothing, and does nothing, if the command's
  // footprint has grown beyond the paths that it says are uncached.
  std::string Apply(std::string_view command, paxos::Ballot ballot) override;
  std::string Snapshot() const override;
  absl::Status Restore(std::string_view snapshot) override;
  void SetListener(Listener* listener) { listener_ = listener; }

  // The paths whose views `change` might alter if it were applied now.
  std::set<std::string> Footprint(const Change& change) const;
  // The answer to a request that would not be carried out.
  std::optional<Outcome> Recall(const Perform& request) const;
  bool Stands(const Sequencer& sequencer) const;
  // Null if there is none.
  const SessionRecord* FindSession(SessionId session) const;

  // It rises with each command. Session ids and generations are the revisions that made them, so none recurs.
  uint64_t revision() const { return state_.revision; }
  const std::map<SessionId, SessionRecord>& sessions() const { return state_.sessions; }
  const Tree& tree() const { return state_.tree; }
  Duration stretch() const { return state_.stretch; }

 private:
  struct State {
    uint32_t format = kFormatVersion;
    uint64_t revision = 0;
    std::map<SessionId, SessionRecord> sessions;
    std::map<Token, SessionId> opened_by;
    Tree tree;
    Receipts receipts;  // Of changes that have no session.
    Duration stretch{};
    TT_FIELDS(format, revision, sessions, opened_by, tree, receipts, stretch);
  };

  // Who asks for an operation.
  struct Caller {
    SessionId session;
    const std::string& principal;
  };
  // A handle, and the node that it is open on.
  struct Opened {
    HandleRef handle;
    const std::string& path;
    Inode& inode;
  };
  using Answer = absl::StatusOr<Result>;

  // Sessions, in cell.cc.
  Answer Carry(const AdmitSession& command, paxos::Ballot ballot);
  Answer Carry(const ExpireSession& command, paxos::Ballot ballot);
  Answer Carry(const CloseSession& command, paxos::Ballot ballot);
  Answer Carry(const Perform& request, paxos::Ballot ballot);
  Answer Carry(const NoteCaching& command, paxos::Ballot ballot);
  Answer Carry(const StretchLeases& command, paxos::Ballot ballot);
  void End(SessionId session, bool expired);
  // Every change to a node's view goes through this.
  void Changed(std::string_view path);
  void Notify(const Inode& inode, bool Interests::* interest, Notice::Kind kind, std::string_view path);
  void Tell(HandleRef handle, const Inode& inode, Notice::Kind kind, std::string_view path);

  // Nodes and handles, in nodes.cc.
  Answer Do(const Caller& caller, const WriteFile& write);
  Answer Do(const Caller& caller, const RemoveFile& remove);
  Answer Do(const Caller& caller, const OpenHandle& open);
  Answer Do(const Caller& caller, const CloseHandle& close);
  Answer Do(const Caller& caller, const SetContents& set);
  Answer Do(const Caller& caller, const SetAccessList& set);
  Answer Do(const Caller& caller, const DeleteNode& remove);
  // Null once the node is deleted.
  const Inode* InodeOf(const HandleRecord& handle) const;
  std::optional<Opened> FindOpened(HandleRef handle);
  absl::StatusOr<Opened> Use(const Caller& caller, HandleId handle, Right right, const Condition& condition = {});
  void Close(HandleRef handle, bool expired);
  absl::Status Create(const Caller& caller, const std::string& path, const OpenOptions& options);
  Answer Replace(const std::string& path, Node node);
  void Store(const std::string& path, Node node);
  Answer Delete(const std::string& path);
  void Erase(const std::string& path);

  // Locks, in locking.cc.
  Answer Do(const Caller& caller, const RequestLock& request);
  Answer Do(const Caller& caller, const DropLock& drop);
  Answer Do(const Caller& caller, const Claim& claim);
  Answer Carry(const EndLockDelay& command, paxos::Ballot ballot);
  Answer Contend(const Caller& caller, Lock::Request request, bool wait);
  // That somebody wants the lock in a mode that conflicts with theirs, if it does.
  void TellHolders(const std::string& path, Inode& inode, LockMode wanted);
  void LetGo(const Opened& opened, Duration delay);
  // Grants what can be granted, and deletes the node if nothing keeps it. All but `asker` are told by letter.
  void Settle(const std::string& path, HandleRef asker = {});
  void LockChanged(const std::string& path, Inode& inode, Notice::Kind kind);

  // In footprint.cc.
  void AddFootprint(SessionId session, const Operation& operation, std::set<std::string>& paths) const;
  void AddFootprintOfLeaving(HandleRef handle, const HandleRecord& record, std::set<std::string>& paths) const;

  Env& env_;
  State state_;
  Listener* listener_ = nullptr;
  std::set<uint64_t> uncached_;  // That of the command being applied.
};

}  // namespace tabletop::lock
