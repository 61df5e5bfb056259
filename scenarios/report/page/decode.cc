#include "scenarios/report/page/decode.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "engine/paxos/redirect.h"
#include "engine/paxos/transport.h"
#include "engine/storage/log_record.h"
#include "nodes/client/messages.h"
#include "nodes/client/upkeep_messages.h"
#include "nodes/files/client/chunk_messages.h"
#include "nodes/files/client/master_messages.h"
#include "nodes/lock/client/messages.h"
#include "nodes/tablet/commit_log.h"
#include "scenarios/runner/lifecycle.h"
#include "sim/simulator.h"

namespace tabletop::page {
namespace {

using Fields = nlohmann::ordered_json;

constexpr size_t kLongestAbridged = 1500;
constexpr ByteCount kLargestDecoded = 2 * kMiB;
constexpr std::string_view kAddressFields[] = {"address", "culprit", "from", "master", "silent", "to"};

struct Room {
  size_t text;
  size_t items;
};

// Text holds a character for each byte.
std::string CutText(const std::string& text, size_t room) {
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  const size_t bytes = std::ranges::count_if(text, starts_character);
  if (bytes <= room + 16) return text;
  while (!starts_character(text[room])) ++room;
  return fmt::format("{}... ({} bytes)", text.substr(0, room), bytes);
}

void Cut(Fields& value, std::string_view name, Room room, const sim::Simulator& simulator) {
  if (value.is_object()) {
    for (const auto& field : value.items()) Cut(field.value(), field.key(), room, simulator);
  } else if (value.is_array()) {
    if (const size_t count = value.size(); count > room.items + 1) {
      value.erase(value.begin() + static_cast<ptrdiff_t>(room.items), value.end());
      value.push_back(fmt::format("... ({} in all)", count));
    }
    for (Fields& item : value) Cut(item, name, room, simulator);
  } else if (value.is_string()) {
    const bool prose = name == "message" || name == "reason" || name == "detail";
    value = CutText(value.get<std::string>(), prose ? 5 * room.text : room.text);
  } else if (value.is_number_unsigned()) {
    const auto number = value.get<uint64_t>();
    const bool address = std::ranges::count(kAddressFields, name) > 0 && HostOf({number}) != 0;
    if (const sim::Process* process = address ? simulator.FindProcess(Address{number}) : nullptr) {
      value = process->full_name();
    } else if (number >> 53 != 0) {
      value = std::to_string(number);
    }
  }
}

struct Undecoded {
  std::string bytes;
  TT_FIELDS(bytes);
};

// As rpc::Endpoint sends it.
struct ErrorReply {
  absl::StatusCode code = absl::StatusCode::kUnknown;
  std::string message;
  TT_FIELDS(code, message);
};

// An append to a commit log, with its records in place of their bytes.
struct LogAppend {
  files::ChunkId chunk;
  ByteCount offset = 0;
  std::vector<files::AppendToChunk::Hop> chain;
  std::vector<tablet::LogRecord> records;
  TT_FIELDS(chunk, offset, chain, records);
};

// Rows of METADATA or its root, by what a client wants of them.
struct Locations {
  struct Tablet {
    std::string table;
    KeyRange range;
    client::Server owner;
    bool claimed = false;
    TT_FIELDS(table, range, owner, claimed);
  };
  std::vector<Tablet> tablets;
  TT_FIELDS(tablets);
};

std::string Show(const auto& message) { return Describe(message); }

std::string Show(const files::AppendToChunk& append) {
  LogAppend log{append.chunk, append.offset, append.chain};
  const storage::ParsedRecords parsed = storage::ParseRecords(append.bytes).value_or(storage::ParsedRecords());
  for (const std::string_view payload : parsed.payloads) {
    if (auto record = tablet::DecodeLogRecord(payload); record.ok()) log.records.push_back(*std::move(record));
  }
  return log.records.empty() ? Describe(append) : Describe(log);
}

std::string Show(const client::ScanRequest::Reply& reply) {
  Locations locations;
  for (const Row& row : reply.rows) {
    const absl::StatusOr<client::Descriptor> tablet = client::DecodeDescriptor(row);
    if (!tablet.ok()) return Describe(reply);
    locations.tablets.push_back({tablet->table_name, tablet->range, tablet->owner, tablet->claimed});
  }
  return reply.rows.empty() ? Describe(reply) : Describe(locations);
}

std::string ShowBytes(std::string_view body) { return Describe(Undecoded{std::string(body.substr(0, 64))}); }

template <typename Body>
std::string ShowBody(std::string_view body) {
  const absl::StatusOr<Body> decoded = Decode<Body>(body);
  return decoded.ok() ? Show(*decoded) : ShowBytes(body);
}

struct Decoders {
  std::string (*request)(std::string_view) = ShowBytes;
  std::string (*reply)(std::string_view) = ShowBytes;
};

template <typename... Requests>
std::map<rpc::MethodId, Decoders> DecodersFor() {
  return {{rpc::kMethodOf<Requests>, {ShowBody<Requests>, ShowBody<typename Requests::Reply>}}...};
}

Decoders DecodersOf(rpc::MethodId method) {
  static const auto all = [] {
    auto calls =
        DecodersFor<client::ReadRowRequest, client::MutateRequest, client::BatchRequest, client::ScanRequest,
                    client::MoreOfRowRequest, client::LogSliceRequest, files::AppendToChunk, files::ReadChunk,
                    files::MakeEdit, files::AppendRecord, files::ReadTail, files::FindPrimary, files::ListFiles,
                    files::LocateChunk, files::RevokeLease, files::AddChunk, files::CloseFile, files::LocateFile,
                    files::ReadTick, lock::OpenSession, lock::CloseSession, lock::TakeTicket, lock::Perform,
                    lock::ReadNode, lock::CheckSequencer, lock::WatchPath, paxos::FindLeader>();
    calls[rpc::kMethodOf<paxos::Envelope>].request = ShowBody<paxos::Envelope>;
    return calls;
  }();
  const auto found = all.find(method);
  return found == all.end() ? Decoders() : found->second;
}

}  // namespace

std::string Abridge(std::string_view described, const sim::Simulator& simulator) {
  const Fields whole = Fields::parse(described, nullptr, /*allow_exceptions=*/false);
  if (whole.is_discarded()) return "{}";  // Describe writes "inf" and "nan", which JSON lacks.
  for (const Room room : {Room{48, 8}, Room{32, 3}, Room{16, 1}}) {
    Fields fields = whole;
    Cut(fields, "", room, simulator);
    std::string text = fields.dump(-1, ' ', /*ensure_ascii=*/true);
    if (text.size() <= kLongestAbridged) return text;
  }
  return "{}";
}

std::string DecodeMessage(const rpc::Header& header, std::string_view body, const sim::Simulator& simulator) {
  const Decoders decoders = body.size() > kLargestDecoded ? Decoders() : DecodersOf(header.method);
  if (header.kind == rpc::Header::Kind::kError) return Abridge(ShowBody<ErrorReply>(body), simulator);
  return Abridge((header.kind == rpc::Header::Kind::kReply ? decoders.reply : decoders.request)(body), simulator);
}

Happening HappeningOf(Time now, const sim::Process& process, std::string_view event, std::string_view described) {
  return {now, process.full_name(), std::string(event), Abridge(described, process.simulator())};
}

Happening EndOf(Time now, const sim::Process& process, std::string_view reason) {
  return HappeningOf(now, process, runner::kProcessEnded, runner::DescribeProcessEnd(reason));
}

}  // namespace tabletop::page
