#include "nodes/files/client/lookup.h"

#include <algorithm>
#include <iterator>

namespace tabletop::files {

Task<absl::StatusOr<Dated<std::vector<FileInfo>>>> ListAll(Channel& channel, ListFiles request, Tolerance tolerance) {
  Dated<std::vector<FileInfo>> all;
  while (true) {
    CO_ASSIGN_OR_RETURN(auto page, co_await channel.Ask(request, tolerance, channel.Deadline()));
    std::ranges::move(page.value.files, std::back_inserter(all.value));
    all.staleness = std::max(all.staleness, page.staleness);
    if (!page.value.next) co_return all;
    request.from = *std::move(page.value.next);
  }
}

Task<absl::StatusOr<Dated<Layout>>> LocateRecords(Channel& channel, LocateFile request, Tolerance tolerance) {
  CO_ASSIGN_OR_RETURN(Dated<Layout> layout, co_await channel.Ask(request, tolerance, channel.Deadline()));
  if (layout.value.kind == FileKind::kRecords) co_return layout;
  co_return absl::FailedPreconditionError(Quote(request.path) + " is a file of bytes, and not of records");
}

Task<absl::StatusOr<Dated<std::shared_ptr<Reader>>>> OpenReader(Channel& channel, std::string path,
                                                                Tolerance tolerance) {
  CO_ASSIGN_OR_RETURN(Dated<Layout> layout, co_await channel.Ask(LocateFile{path}, tolerance, channel.Deadline()));
  if (!layout.value.sealed) co_return absl::FailedPreconditionError(Quote(path) + " is open; close or seal it first");
  co_return Dated<std::shared_ptr<Reader>>{
      std::make_shared<Reader>(channel, std::move(path), std::move(layout.value), tolerance), layout.staleness};
}

Task<absl::StatusOr<Dated<std::unique_ptr<RecordReader>>>> OpenRecordReader(Channel& channel, std::string path,
                                                                            Tolerance tolerance) {
  CO_ASSIGN_OR_RETURN(Dated<Layout> layout, co_await LocateRecords(channel, {path}, tolerance));
  Reader file(channel, std::move(path), std::move(layout.value), tolerance);
  co_return Dated<std::unique_ptr<RecordReader>>{std::make_unique<RecordReader>(std::move(file)), layout.staleness};
}

}  // namespace tabletop::files
