#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/script/script.h"
#include "nodes/client/messages.h"

namespace tabletop::client {

// Runs a script on some rows from the start of `range`, and no further than the tablet that holds that. The reply
// says both what they gave and where they end, so a client that takes one reply to each step counts each row once.
struct RunScriptRequest {
  static constexpr std::string_view kName = "tablet.RunScript";
  struct Reply {
    script::Output output;
    std::optional<std::string> resume;  // Unless it finished the range, the start of what is left.
    uint64_t rows_read = 0;
    // Set if the script failed on the row after those.
    absl::StatusCode code = absl::StatusCode::kOk;
    std::string error;
    TT_FIELDS(output, resume, rows_read, code, error);
  };
  TableId table;
  std::string principal;
  KeyRange range;
  ReadOptions options;
  uint64_t row_limit = 0;
  script::Script script;
  ScanId step;  // The same only in a repeat.
  TT_FIELDS(table, principal, range, options, row_limit, script, step);
};

}  // namespace tabletop::client
