// How the lock cell stores a table or a snapshot: one file for each name, changed only by compare-and-swap.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/codec.h"
#include "nodes/lock/client/client.h"

namespace tabletop::client {

// Names one administrative request across all its attempts. Tickets rise, and none is given out twice.
using Ticket = Id<struct TicketTag>;

// What became of a request.
struct Receipt {
  Ticket ticket;
  absl::StatusCode outcome = absl::StatusCode::kOk;
  std::string reason;  // For a refusal. Only an entry's latest receipt keeps it.
  TT_FIELDS(ticket, outcome, reason);
};

// `Value` is TableInfo or SnapshotInfo.
template <typename Value>
struct Entry {
  std::optional<Value> value;     // Nothing while the name is free.
  std::vector<Receipt> receipts;  // They outlast the value, so a late request cannot bring it back.
  TT_FIELDS(value, receipts);

  std::string name;
  uint64_t generation = 0;  // Of its file; 0 if there is none.

  std::string Path() const { return std::string(Value::kDirectory) + name; }
};

// A stored record is a byte that gives its format, then its encoding.
template <typename Record>
std::string EncodeRecord(const Record& record, char format) {
  std::string bytes(1, format);
  EncodeTo(bytes, record);
  return bytes;
}

template <typename Record>
absl::StatusOr<Record> DecodeRecord(std::string_view bytes, char format, std::string_view place) {
  if (!bytes.starts_with(format)) return absl::DataLossError(std::string(place) + " has an unknown format");
  return Decode<Record>(bytes.substr(1));
}

inline constexpr char kEntryFormat = 1;

template <typename Value>
absl::StatusOr<Entry<Value>> DecodeEntry(std::string name, std::string_view bytes, uint64_t generation) {
  ASSIGN_OR_RETURN(Entry<Value> entry, DecodeRecord<Entry<Value>>(bytes, kEntryFormat, Value::kDirectory + name));
  entry.name = std::move(name);
  entry.generation = generation;
  return entry;
}

// A name that has no file has an empty entry.
template <typename Value>
Task<absl::StatusOr<Entry<Value>>> ReadEntry(lock::Client& cell, std::string_view name) {
  Entry<Value> vacant{.name = std::string(name)};
  const absl::StatusOr<lock::Node> file = co_await cell.Read(vacant.Path());
  if (absl::IsNotFound(file.status())) co_return vacant;
  CO_RETURN_IF_ERROR(file.status());
  co_return DecodeEntry<Value>(std::move(vacant.name), file->contents, file->generation);
}

}  // namespace tabletop::client
