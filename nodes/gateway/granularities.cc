#include "nodes/gateway/granularities.h"

namespace tabletop::gateway {
namespace {

constexpr const char* kGranularityNote = "cloud.granularity";
constexpr const char* kMicrosNote = "MICROS";

}  // namespace

Timestamp GranularityOf(const client::TableInfo& table) {
  const auto note = table.notes.find(kGranularityNote);
  return note != table.notes.end() && note->second == kMicrosNote ? kMicros : kMillis;
}

void SetGranularity(client::TableSpec& table, Timestamp granularity) {
  if (granularity == kMicros) table.notes[kGranularityNote] = kMicrosNote;
}

Task<absl::StatusOr<Timestamp>> Granularities::Find(client::Client& client, const std::string& table, Time deadline) {
  if (const Time now = client.env().Now(); now >= expiry_) {
    known_.clear();
    expiry_ = now + 1s;
  }
  if (const auto found = known_.find(table); found != known_.end()) co_return found->second;
  CO_ASSIGN_OR_RETURN(const client::TableInfo info, co_await client::Admin(client).DescribeTable(table, deadline));
  co_return known_[table] = GranularityOf(info);
}

}  // namespace tabletop::gateway
