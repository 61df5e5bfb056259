#include "nodes/lock/server/mail.h"

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::lock {
namespace {

constexpr size_t kMaxLetters = 1024;

}  // namespace

void Mail::Close(SessionId session) {
  if (Box* box = Find(session)) box->changed.NotifyAll();
  boxes_.erase(session);
}

uint64_t Mail::Post(SessionId session, Letter letter) {
  Box* box = Find(session);
  if (box == nullptr) return 0;
  // News of an overflow empties the session's cache, so it does the work of every invalidation that it replaces.
  if (box->letters.size() >= kMaxLetters || (!box->letters.empty() && Nudged<"lock.mail-overflows-early">())) {
    box->letters.clear();
    box->dropped = box->posted;
  }
  box->letters.push_back(std::move(letter));
  box->changed.NotifyAll();
  return ++box->posted;
}

void Mail::Enclose(Grant& grant) const {
  const Box& box = boxes_.at(grant.session);
  grant.through = {term_, box.posted};
  grant.letters = box.letters;
  grant.overflowed = box.read < box.dropped;
}

void Mail::Acknowledge(SessionId session, Bookmark read) {
  Box* box = Find(session);
  if (box == nullptr || read.term != term_ || read.letter <= box->read || read.letter > box->posted) return;
  box->read = read.letter;
  const size_t unread = std::min<size_t>(box->posted - box->read, box->letters.size());
  box->letters.erase(box->letters.begin(), box->letters.end() - unread);
  box->changed.NotifyAll();
}

Task<> Mail::AwaitUnread(SessionId session, Time deadline) {
  for (Box* box = Find(session); box != nullptr && box->read == box->posted; box = Find(session)) {
    if (!co_await box->changed.Next(deadline)) break;
  }
}

Task<bool> Mail::AwaitRead(SessionId session, uint64_t letter, Time deadline) {
  for (Box* box = Find(session); box != nullptr && box->read < letter; box = Find(session)) {
    if (env_.Now() >= deadline) co_return false;
    co_await box->changed.Next(deadline);
  }
  co_return true;
}

Mail::Box* Mail::Find(SessionId session) {
  const auto found = boxes_.find(session);
  return found == boxes_.end() ? nullptr : &found->second;
}

}  // namespace tabletop::lock
