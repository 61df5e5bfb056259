// What workloads tell the checks, besides their operations.
#pragma once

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
  TT_FIELDS(client);
};

}  // namespace tabletop::history
