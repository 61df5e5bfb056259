#include "nodes/files/client/record_reader.h"

#include <fmt/format.h>

#include "engine/runtime/seam.h"
#include "nodes/files/client/channel.h"
#include "nodes/files/client/chunk_messages.h"
#include "nodes/files/client/record_frame.h"

namespace tabletop::files {

Task<absl::StatusOr<std::optional<std::string>>> RecordReader::Next() {
  while (true) {
    CO_ASSIGN_OR_RETURN(std::optional<std::string> record, TakeBuffered());
    if (record) co_return record;
    if (offset_ == file_.size()) CO_RETURN_IF_ERROR(co_await file_.Grow());
    if (offset_ == file_.size()) co_return std::nullopt;
    CO_RETURN_IF_ERROR(co_await Fill());
  }
}

// A lane's next record is sent only after the last was acknowledged or given up on. So one whose number is no higher
// than the lane's last is either a repeat, or a late arrival that was promised to nobody.
absl::StatusOr<std::optional<std::string>> RecordReader::TakeBuffered() {
  while (buffer_.size() - taken_ >= sizeof(RecordFrame)) {
    const auto frame = LoadFixed<RecordFrame>(buffer_, taken_);
    if (frame.format != RecordFrame::kFormat) {
      return absl::FailedPreconditionError(
          fmt::format("{} has records in format {}; read it with a newer release", Quote(file_.path()), frame.format));
    }
    const size_t start = taken_ + sizeof frame;
    if (buffer_.size() - start < frame.size) break;
    taken_ = start + frame.size;
    if (uint64_t& last = given_[frame.serial.lane]; frame.serial.number > last) {
      last = frame.serial.number;
      return buffer_.substr(start, frame.size);
    }
    Probe<"files.repeated-record-skipped">(file_.channel_.env());
  }
  return std::nullopt;
}

Task<absl::Status> RecordReader::Fill() {
  const Extent& extent = file_.layout().extents[file_.ExtentAt(offset_)];
  if (offset_ == extent.start && taken_ < buffer_.size()) {
    // The master sealed the last chunk part-way through a batch, which was therefore never acknowledged.
    Probe<"files.torn-record-skipped">(file_.channel_.env());
    taken_ = buffer_.size();
  }
  const ByteCount length = std::min(kMaxPiece, extent.end() - offset_);
  CO_ASSIGN_OR_RETURN(const std::string bytes, co_await file_.Read(offset_, length));
  buffer_.erase(0, std::exchange(taken_, 0));
  buffer_ += bytes;
  offset_ += length;
  co_return absl::OkStatus();
}

}  // namespace tabletop::files
