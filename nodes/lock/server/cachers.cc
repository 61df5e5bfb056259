#include "nodes/lock/server/cachers.h"

#include "engine/runtime/seam.h"
#include "nodes/lock/client/cache.h"

namespace tabletop::lock {

std::string_view AreaOf(std::string_view path) { return path.substr(1, path.find('/', 1) - 1); }

Cachers::Embargo::~Embargo() {
  for (const std::string& path : paths_) {
    --cachers_.by_path_.at(path).embargoes;
    cachers_.Tidy(path);
  }
}

Task<> Cachers::Embargo::Extend(std::set<std::string> paths) {
  for (const std::string& path : paths) {
    if (paths_.insert(path).second) cachers_.Invalidate(path);
  }
  for (const std::string& path : paths) {
    co_await cachers_.Dispel(cachers_.by_path_.at(path).doubts);
    const auto area = cachers_.inherited_.find(AreaOf(path));
    if (area != cachers_.inherited_.end()) co_await cachers_.Dispel(area->second);
  }
}

void Cachers::Inherit(SessionId session, const std::string& area) {
  inherited_[area].push_back({session, Mail::kGreeting, leases_.EndOf(session)});
}

bool Cachers::Admit(SessionId session, uint64_t flushes, const std::string& path) {
  if (flushes > by_session_[session].flushes) {
    Forget(session);
    by_session_[session].flushes = flushes;
  }
  Holdings& holdings = by_session_[session];
  if (flushes < holdings.flushes || holdings.paths.size() >= kMaxCachedPaths) return false;
  Entry& entry = by_path_[path];
  if (entry.embargoes > 0) {
    Probe<"lock.read-during-invalidation">(env_);
    return false;
  }
  entry.cachers.insert(session);
  holdings.paths.insert(path);
  return true;
}

void Cachers::Forget(SessionId session) {
  const auto holdings = by_session_.extract(session);
  if (holdings.empty()) return;
  for (const std::string& path : holdings.mapped().paths) {
    by_path_.at(path).cachers.erase(session);
    Tidy(path);
  }
}

// Every later grant carries the letter, so only the lease that has been granted so far can be used without it.
void Cachers::Invalidate(const std::string& path) {
  Entry& entry = by_path_[path];
  ++entry.embargoes;
  for (const SessionId session : std::exchange(entry.cachers, {})) {
    by_session_.at(session).paths.erase(path);
    entry.doubts.push_back({session, mail_.Post(session, Invalidation{path}), leases_.EndOf(session)});
  }
}

// Several changes may wait on one list, which cannot grow meanwhile.
Task<> Cachers::Dispel(std::vector<Doubt>& doubts) {
  while (!doubts.empty()) {
    const size_t rest = doubts.size() - 1;
    const Doubt doubt = doubts.back();
    const bool read = co_await mail_.AwaitRead(doubt.session, doubt.letter, doubt.lease_end);
    if (doubts.size() <= rest) continue;
    if (!read) Probe<"lock.change-waited-out-a-lease">(env_);
    doubts.pop_back();
  }
}

void Cachers::Tidy(const std::string& path) {
  const auto found = by_path_.find(path);
  const Entry& entry = found->second;
  if (entry.embargoes == 0 && entry.cachers.empty() && entry.doubts.empty()) by_path_.erase(found);
}

}  // namespace tabletop::lock
