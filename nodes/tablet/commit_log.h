#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/runtime/scope.h"
#include "engine/storage/row_edit.h"
#include "nodes/files/client/client.h"
#include "nodes/tablet/arrival.h"
#include "nodes/tablet/completions.h"
#include "nodes/tablet/settings.h"

namespace tabletop::tablet {

// It names a row and no tablet, so it can be replayed into whichever tablet has the row by then.
struct LogRecord {
  TableId table;
  storage::RowEdit edit;
  client::MutationId id;
  Completion completion;
  uint64_t token = 0;  // Tokens::KeyOf the change, if it was applied.
  std::optional<Arrival>
      arrival;  // If so, the edit has only a stamp and the tablet's first row, and there is no client.
  TT_FIELDS(table, edit, id, completion, token, arrival);
};

// One log for many tablets. Records that come while a batch is being synced go out together in the next.
class CommitLog {
 public:
  CommitLog(Env& env, files::Client& files, const Settings& settings, client::LogId id, std::function<void()> on_roll);

  client::LogId id() const { return id_; }
  // Every record before this point has been applied, and none after it.
  client::LogPosition end() const { return end_; }
  Time rolled_at() const { return rolled_at_; }

  // RESOURCE_EXHAUSTED while a batch is held up by full disks.
  absl::Status CheckRoom() const;

  // Makes the record durable, and then calls `apply`, in the order of the log. It cannot fail: it waits out full disks,
  // and if the log is fenced or stalls otherwise, the process exits, and recovery finds what became of the record.
  Task<> Commit(const LogRecord& record, absl::FunctionRef<void()> apply);

  // Waits until no record is waiting, or until the deadline.
  Task<> Drain(Time deadline);

 private:
  struct Waiter : Link {
    absl::FunctionRef<void()> apply;
    Wait durable;
  };

  Task<> WriteBatches();
  Task<> WriteDurably(const std::string& batch);
  Task<absl::Status> Append(const std::string& batch);
  void Roll();

  Env& env_;
  files::Client& files_;
  const Settings& settings_;
  client::LogId id_;
  std::function<void()> on_roll_;

  client::LogPosition end_;
  Time rolled_at_ = env_.Now();
  std::unique_ptr<files::Writer> segment_;  // Created when it is first needed.
  std::string payload_;                     // Kept for its capacity.
  std::string next_batch_;
  Link next_waiters_;
  Link waiters_;
  Signal arrived_{env_};
  Signal written_{env_};
  Scope scope_{env_};
};

// The segments of a fenced log, from the one that `redo` is in. A missing one is an error, never an end.
Task<absl::StatusOr<std::vector<files::FileInfo>>> ListSegments(files::Client& files, client::RedoPoint redo);
// `payload` is one of the framed records in a segment. A batch that had to be written again is in the log twice.
absl::StatusOr<LogRecord> DecodeLogRecord(std::string_view payload);

}  // namespace tabletop::tablet
