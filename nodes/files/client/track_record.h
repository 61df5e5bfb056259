#pragma once

#include <vector>

#include "engine/runtime/env.h"
#include "nodes/files/client/master_messages.h"
#include "nodes/files/client/settings.h"

namespace tabletop::files {

// What one process has learned of chunkservers: which to avoid, and how long to wait for them.
class TrackRecord {
 public:
  TrackRecord(Env& env, const Settings& settings) : env_(env), settings_(settings) {}

  // One that has failed a request is avoided for a while.
  void Suspect(Address server) { Mark(server, true); }
  // One that has lost a race to a hedged read is avoided too, but only by readers.
  void NoteOutrun(Address server);
  bool Avoids(Address server) const;
  Advice Advise(Address silent = {}) const;

  // How long to wait, at first, for a chunkserver to move `bytes`. It grows when they are all slow.
  Duration Timeout(ByteCount bytes) const;

  // How long a read goes unanswered before a second replica is asked as well.
  Duration HedgeDelay(ByteCount bytes) const;
  void NoteRead(ByteCount bytes, Duration latency);

  // An append that takes longer has met a replica that lags behind this process's others.
  Duration Par(ByteCount bytes) const;
  // Of an append that succeeded. Gives whether it was within par.
  bool NoteAppend(ByteCount bytes, Duration latency);
  // Doubles par, in case every chunkserver is slow. Quick appends bring it down again.
  void RelaxPar() { brisk_latency_ = 2 * Par(0) / kLag; }

  // Of each append, and each refusal of a chunk for want of room.
  void NoteRoom(bool found) { short_of_room_ = !found; }
  bool short_of_room() const { return short_of_room_; }

 private:
  struct Suspicion {
    Address server;
    Time until;
    bool failed = false;
  };

  static constexpr int kLag = 8;  // Par is this many brisk appends.

  void Mark(Address server, bool failed);

  Env& env_;
  const Settings& settings_;
  std::vector<Suspicion> suspicions_;  // Oldest first.
  bool short_of_room_ = false;
  Duration usual_latency_{};
  Duration brisk_latency_{};  // Of small appends that were within par.
  Duration read_latency_{};   // Beyond what their bytes account for,
  Duration read_spread_{};    // and how far that strays.
};

}  // namespace tabletop::files
