#include "scenarios/history/record_log.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

namespace tabletop::history {

std::string RecordLog::Add(const Operation& operation) {
  if (operation.kind == Kind::kRecordAppend) return AddAppend(operation);
  return operation.outcome == Outcome::kOk ? AddRead(operation) : "";
}

std::string RecordLog::Conclude() const {
  const auto stray = std::ranges::find_if(order_, [](const Record* record) { return !record->started; });
  if (stray == order_.end()) return "";
  return fmt::format("record {} was read, and nobody appended it", Summarize((*stray)->label));
}

RecordLog::Record& RecordLog::Named(std::string_view label) {
  const std::string name(label);
  return records_.try_emplace(name, Record{name}).first->second;
}

std::string RecordLog::AddAppend(const Operation& append) {
  Record& record = Named(*append.value);
  if (record.started) return fmt::format("cannot decide, as two appends were given {}", Summarize(record.label));
  record.started = append.start;
  record.failed = append.outcome == Outcome::kFailed;
  if (append.outcome == Outcome::kOk) receipts_.push_back({&record, append.end});
  return Review(record);
}

std::string RecordLog::AddRead(const Operation& read) {
  if (read.from > std::ssize(order_)) {
    return fmt::format("cannot decide, as no read has given the {} records before {}", read.from, Summarize(read));
  }
  int64_t place = read.from;
  for (const auto label : absl::StrSplit(*read.value, kRecordSeparator, absl::SkipEmpty())) {
    Record& record = Named({label.data(), label.size()});
    if (record.place.value_or(place) != place) {
      return fmt::format("record {} was read twice: at place {}, and by client {} at place {}", Summarize(record.label),
                         *record.place, read.client, place);
    }
    if (!record.place) {
      if (place < std::ssize(order_)) {
        return fmt::format("client {} read record {} at place {}, where {} had been read", read.client,
                           Summarize(record.label), place, Summarize(order_[place]->label));
      }
      record.place = place;
      record.read_by = read.end;
      order_.push_back(&record);
      if (std::string amiss = Review(record); !amiss.empty()) return amiss;
    }
    ++place;
  }
  const Record* missed = FindBeyond(place, read.start);
  if (missed == nullptr) return "";
  return fmt::format("record {} had been acknowledged, and yet client {} came to the end without it, at place {}",
                     Summarize(missed->label), read.client, place);
}

// There is something to say only once both the record's append and its place are known.
std::string RecordLog::Review(const Record& record) {
  if (!record.started || !record.place) return "";
  if (record.failed) return fmt::format("record {} was read, though its append failed", Summarize(record.label));
  if (record.read_by < *record.started) {
    return fmt::format("record {} was read before it was appended", Summarize(record.label));
  }
  const Record* earlier = FindBeyond(*record.place, *record.started);
  if (earlier == nullptr) return "";
  return fmt::format("record {} had been acknowledged when {} was appended, and yet is not before it",
                     Summarize(earlier->label), Summarize(record.label));
}

// A record that was acknowledged `before` then, and is not among the file's first `count`. Null if there is none.
const RecordLog::Record* RecordLog::FindBeyond(int64_t count, Duration before) {
  const size_t due = std::ranges::lower_bound(receipts_, before, {}, &Receipt::at) - receipts_.begin();
  for (; placed_ < due; ++placed_) {
    const Record* record = receipts_[placed_].record;
    if (!record->place) return record;
    const Record* furthest = placed_ == 0 ? record : receipts_[placed_ - 1].furthest;
    receipts_[placed_].furthest = record->place > furthest->place ? record : furthest;
  }
  return due > 0 && receipts_[due - 1].furthest->place >= count ? receipts_[due - 1].furthest : nullptr;
}

}  // namespace tabletop::history
