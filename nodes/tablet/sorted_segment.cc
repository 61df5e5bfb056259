#include "nodes/tablet/sorted_segment.h"

#include <algorithm>

#include "engine/storage/log_record.h"
#include "nodes/tablet/commit_log.h"

namespace tabletop::tablet {

absl::StatusOr<SortedSegment> SortedSegment::Sort(std::string bytes) {
  ASSIGN_OR_RETURN(const storage::ParsedRecords parsed, storage::ParseRecords(bytes));
  SortedSegment segment;
  segment.memory_ = bytes.size();
  for (const std::string_view payload : parsed.payloads) {
    ASSIGN_OR_RETURN(LogRecord record, DecodeLogRecord(payload));
    segment.memory_ += sizeof(Record) + record.edit.row.size();
    const auto offset = static_cast<ByteCount>(payload.data() - bytes.data());
    segment.records_.push_back({record.table, std::move(record.edit.row), offset, payload.size()});
  }
  std::ranges::sort(segment.records_);
  segment.bytes_ = std::move(bytes);
  return segment;
}

// They go back into the order of the log, because a tablet tells a repeated record by its stamp not having risen.
absl::StatusOr<client::LogSliceRequest::Reply> SortedSegment::Slice(const client::LogSliceRequest& request,
                                                                    ByteCount limit) const {
  const ByteCount from = request.from.position.offset;
  if (from > bytes_.size()) return absl::DataLossError("it ends before its redo point");
  std::vector<const Record*> wanted;
  for (auto record = std::ranges::lower_bound(records_, Record{request.table, request.range.start});
       record != records_.end() && record->table == request.table && request.range.Contains(record->row); ++record) {
    if (record->offset >= from) wanted.push_back(&*record);
  }
  std::ranges::sort(wanted, {}, &Record::offset);

  client::LogSliceRequest::Reply slice;
  for (ByteCount taken = 0; const Record* record : wanted) {
    if (taken >= limit) {
      slice.resume = record->offset;
      break;
    }
    slice.records.push_back(bytes_.substr(record->offset, record->length));
    taken += record->length;
  }
  return slice;
}

}  // namespace tabletop::tablet
