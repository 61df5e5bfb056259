// What workloads tell the checks, besides their operations.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/runtime/fields.h"

namespace tabletop::history {

// The checks' own principal. A workload that restricts a family must admit it.
inline constexpr const char* kAuditor = "auditor";

// A client got an answer that cannot be right, and that is the flaw of no one operation on a row.
struct WrongAnswer {
  static constexpr std::string_view kName = "workload.wrong-answer";
  std::string detail;
  TT_FIELDS(detail);
};

// A client was still waiting for the cluster when the time for recovery ran out.
struct ClientStuck {
  static constexpr std::string_view kName = "workload.client-stuck";
  std::string client;
  std::string awaited;  // Empty for an answer to a call.
  TT_FIELDS(client, awaited);
};

// The cell's library has just told a client that it holds a lock.
struct LockHeld {
  static constexpr std::string_view kName = "workload.lock-held";
  std::string lock;
  std::string tenure;  // Names this one grant.
  bool exclusive = false;
  uint64_t generation = 0;  // Its sequencer's.
  Duration delay{};         // Its lock-delay.
  TT_FIELDS(lock, tenure, exclusive, generation, delay);
};

// It is about to release the lock, which waives the lock-delay.
struct LockLetGo {
  static constexpr std::string_view kName = "workload.lock-let-go";
  std::string lock;
  std::string tenure;
  TT_FIELDS(lock, tenure);
};

}  // namespace tabletop::history
