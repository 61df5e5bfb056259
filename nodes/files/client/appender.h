#pragma once

#include <string>

#include "engine/runtime/task.h"
#include "nodes/files/client/layout.h"

namespace tabletop::files {

class Channel;
struct AppendRecord;
struct AppendResult;

// Adds to a file of records, alongside any number of others. Calls may overlap; the appender must outlive them.
class Appender {
 public:
  Appender(Channel& channel, std::string path, FileId file) : channel_(channel), path_(std::move(path)), file_(file) {}

  // On OK every RecordReader gives `record` whole and exactly once, after all that were acknowledged before this call
  // began. INVALID_ARGUMENT if it is longer than kMaxRecordSize. After any other error it is read once or never, and
  // the appender can still be used: PERMISSION_DENIED if the file has been sealed, deleted or removed, and UNAVAILABLE
  // after `Settings::patience`.
  Task<absl::Status> Append(std::string record);

 private:
  Task<AppendResult> Offer(Address primary, const AppendRecord& request, Duration timeout);

  Channel& channel_;
  std::string path_;
  FileId file_;
  OpenChunk chunk_;  // None, if the master must be asked.
};

}  // namespace tabletop::files
