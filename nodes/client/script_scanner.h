#pragma once

#include <string>
#include <vector>

#include "engine/runtime/task.h"
#include "nodes/client/script_messages.h"

namespace tabletop::client {

class Client;

struct ScriptQuery {
  std::string table;
  script::Script script;
  KeyRange range;
  ReadOptions options;  // The script sees only the cells that these leave. It needs the access that a scan would.
};

// Has the tablet servers run a script on each row of a range, and merges what it adds up. As with a Scanner, each row
// is read atomically, and one that is there throughout counts exactly once; the whole is not a snapshot. Make one call
// at a time. After an outage, call again to go on from where it was.
class ScriptScanner {
 public:
  ScriptScanner(Client& client, ScriptQuery query);

  bool done() const { return failure_.ok() && finished_; }
  // Takes one step, and gives the rows that the script kept or made in it, in order: perhaps none. If the script fails,
  // the error comes after all that the rows before that one gave. The scan must not be done.
  Task<absl::StatusOr<std::vector<Row>>> Next(Time deadline);

  // Of the steps so far.
  const script::Summary& summary() const { return summary_; }
  uint64_t rows_read() const { return rows_read_; }

 private:
  Client& client_;
  std::string table_;
  RunScriptRequest request_;
  TableId begun_on_;
  bool finished_;
  absl::Status failure_;

  script::Summary summary_;
  ByteCount summary_size_ = 0;
  uint64_t rows_read_ = 0;
};

}  // namespace tabletop::client
