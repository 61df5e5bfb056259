#include "nodes/files/client/shadow.h"

#include "nodes/files/client/lookup.h"

namespace tabletop::files {

Task<absl::StatusOr<Dated<std::vector<FileInfo>>>> Shadow::List(std::string prefix) {
  return ListAll(channel_, {std::move(prefix)}, tolerance_);
}

Task<absl::StatusOr<Dated<std::shared_ptr<Reader>>>> Shadow::Open(std::string path) {
  return OpenReader(channel_, std::move(path), tolerance_);
}

Task<absl::StatusOr<Dated<std::unique_ptr<RecordReader>>>> Shadow::OpenRecords(std::string path) {
  return OpenRecordReader(channel_, std::move(path), tolerance_);
}

}  // namespace tabletop::files
