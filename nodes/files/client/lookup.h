// The questions that the leader and the shadows both answer, as Client and Shadow ask them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nodes/files/client/channel.h"
#include "nodes/files/client/record_reader.h"

namespace tabletop::files {

Task<absl::StatusOr<Dated<std::vector<FileInfo>>>> ListAll(Channel& channel, ListFiles request, Tolerance tolerance);
// FAILED_PRECONDITION unless it is a file of records.
Task<absl::StatusOr<Dated<Layout>>> LocateRecords(Channel& channel, LocateFile request, Tolerance tolerance);
Task<absl::StatusOr<Dated<std::shared_ptr<Reader>>>> OpenReader(Channel& channel, std::string path,
                                                                Tolerance tolerance);
Task<absl::StatusOr<Dated<std::unique_ptr<RecordReader>>>> OpenRecordReader(Channel& channel, std::string path,
                                                                            Tolerance tolerance);

}  // namespace tabletop::files
