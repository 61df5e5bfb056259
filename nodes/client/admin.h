#pragma once

#include <map>
#include <string>
#include <vector>

#include "nodes/client/admin_messages.h"
#include "nodes/client/client.h"

namespace tabletop::client {

// Administers tables and snapshots, as the client's principal. Any number of calls may run at once.
//
// Each change takes effect at most once, whatever happens to the master. After an error for which OutcomeUnknown holds
// it may have taken effect, or may yet; after any other it has not, and never will.
class Admin {
 public:
  explicit Admin(Client& client) : client_(client) {}

  // ALREADY_EXISTS if another call has made a table of that name.
  Task<absl::Status> CreateTable(std::string name, TableSpec spec, Time deadline);
  // In order, and all or none. Once it returns, no tablet server acts on the old schema or access lists.
  Task<absl::Status> AlterTable(std::string name, std::vector<Alteration> alterations, Time deadline);
  // Once it returns, no tablet server serves the table, and its name is free. Its files are collected later.
  Task<absl::Status> DropTable(std::string name, Time deadline);
  // A major compaction of every tablet. Afterwards the table's files hold nothing that was deleted before the call.
  Task<absl::Status> Compact(std::string name, Time deadline);

  // Keeps each tablet as of some instant during the call, by sharing its SSTables. The snapshot outlives the table, and
  // is administered by those who administered the table when it was taken.
  Task<absl::Status> TakeSnapshot(std::string table, std::string snapshot, Time deadline);
  Task<absl::Status> DeleteSnapshot(std::string snapshot, Time deadline);
  // Makes a new table with the snapshot's data, tablets, schema and access lists.
  Task<absl::Status> Restore(std::string snapshot, std::string table, Time deadline);
  // For restoring a backup: see order::Import.
  Task<absl::Status> Import(std::string snapshot, SnapshotInfo contents, Time deadline);

  // These read the lock cell, so they need no master, and no permission. They leave out what is still being made.
  Task<absl::StatusOr<std::vector<std::string>>> ListTables(Time deadline);
  Task<absl::StatusOr<TableInfo>> DescribeTable(std::string name, Time deadline);
  Task<absl::StatusOr<std::map<std::string, SnapshotInfo>>> ListSnapshots(Time deadline);

 private:
  Task<absl::Status> Submit(AdminOrder order, Time deadline);

  Client& client_;
};

}  // namespace tabletop::client
