#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/lock/server/leases.h"
#include "nodes/lock/server/mail.h"

namespace tabletop::lock {

// A path's first name. The log says in which areas a session caches, but only the leader knows what.
std::string_view AreaOf(std::string_view path);

// What one leader knows of its sessions' caches. A node changes only while it is in none of them.
class Cachers {
 public:
  // Keeps paths out of every cache for as long as it lives.
  class Embargo {
   public:
    explicit Embargo(Cachers& cachers) : cachers_(cachers) {}
    Embargo(const Embargo&) = delete;
    ~Embargo();

    // Sends invalidations, and waits until each is acknowledged or the lease that was granted without it has ended.
    Task<> Extend(std::set<std::string> paths);
    const std::set<std::string>& paths() const { return paths_; }

   private:
    Cachers& cachers_;
    std::set<std::string> paths_;
  };

  Cachers(Env& env, Mail& mail, const Leases& leases) : env_(env), mail_(mail), leases_(leases) {}

  // The session may hold anything in that area from an earlier term, until it has heard of this one.
  void Inherit(SessionId session, const std::string& area);
  // Gives whether the session may cache the path's present view.
  bool Admit(SessionId session, uint64_t flushes, const std::string& path);
  void Forget(SessionId session);

 private:
  // A session may use what it has cached until it has read `letter`, or until `lease_end`.
  struct Doubt {
    SessionId session;
    uint64_t letter = 0;
    Time lease_end;
  };
  struct Entry {
    std::set<SessionId> cachers;
    std::vector<Doubt> doubts;
    int64_t embargoes = 0;
  };
  struct Holdings {
    uint64_t flushes = 0;
    std::set<std::string> paths;
  };

  void Invalidate(const std::string& path);
  Task<> Dispel(std::vector<Doubt>& doubts);
  void Tidy(const std::string& path);

  Env& env_;
  Mail& mail_;
  const Leases& leases_;
  std::map<std::string, Entry> by_path_;
  std::map<SessionId, Holdings> by_session_;
  std::map<std::string, std::vector<Doubt>, std::less<>> inherited_;  // By area.
};

}  // namespace tabletop::lock
