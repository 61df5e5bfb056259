#pragma once

#include <absl/container/node_hash_map.h>

#include <vector>

#include "engine/runtime/env.h"
#include "nodes/lock/client/messages.h"

namespace tabletop::lock {

// The letters that one leader has for its sessions, until they acknowledge them.
class Mail {
 public:
  // The number of the first. It stands for the news that this is a new term.
  static constexpr uint64_t kGreeting = 1;

  Mail(Env& env, paxos::Ballot term) : env_(env), term_(term) {}

  void Open(SessionId session) { boxes_.try_emplace(session, env_); }
  void Close(SessionId session);
  bool IsOpen(SessionId session) const { return boxes_.contains(session); }

  // Gives its number.
  uint64_t Post(SessionId session, Letter letter);
  // Adds all that the session has not acknowledged.
  void Enclose(Grant& grant) const;
  void Acknowledge(SessionId session, Bookmark read);

  // Both also end at the deadline, and when the box is closed.
  Task<> AwaitUnread(SessionId session, Time deadline);
  // False if the deadline came first.
  Task<bool> AwaitRead(SessionId session, uint64_t letter, Time deadline);

 private:
  struct Box {
    explicit Box(Env& env) : changed(env) {}

    std::vector<Letter> letters;  // The last of them is number `posted`.
    uint64_t posted = kGreeting;
    uint64_t read = 0;
    uint64_t dropped = 0;  // The last that was lost to an overflow.
    Signal changed;
  };

  Box* Find(SessionId session);

  Env& env_;
  paxos::Ballot term_;
  absl::node_hash_map<SessionId, Box> boxes_;
};

}  // namespace tabletop::lock
