// A commit log, a Paxos log or a chunk's replica, as the first byte picks. Each is tried as it stands, and with its
// parts framed as records.
#include "engine/paxos/log_file.h"
#include "engine/storage/log_record.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/tablet/commit_log.h"
#include "nodes/tablet/sorted_segment.h"
#include "tests/engine/storage/rig.h"
#include "tests/fuzz/parts.h"
#include "tests/fuzz/sample.h"
#include "tests/fuzz/targets.h"

namespace tabletop::fuzz {
namespace {

// Replays table 1's records into a store, and reads them back.
bool ReadCommitLog(std::string bytes) {
  const auto segment = tablet::SortedSegment::Sort(std::move(bytes));
  if (!segment.ok()) return false;
  const auto slice = segment->Slice({.table = {1}}, kMiB).value();
  storage::Rig rig;
  storage::Store store = rig.NewStore();
  for (const std::string& payload : slice.records) {
    const storage::RowEdit edit = tablet::DecodeLogRecord(payload).value().edit;
    if (edit.stamp > store.LastStamp()) store.Apply(edit);
  }
  return rig.Scan(store).ok();
}

std::string FrameCommitLog(const Parts& parts) {
  std::string log;
  for (const std::string& part : parts) storage::AppendRecord(log, part);
  return log;
}

Parts SampleCommitLog(Random& random) {
  Parts records;
  while (records.size() < 2) {
    std::string record = '\1' + EncodedSample<tablet::LogRecord>(random);
    if (tablet::DecodeLogRecord(record).ok()) records.push_back(std::move(record));
  }
  return records;
}

bool ReadPaxosLog(std::string bytes) {
  const paxos::LogContents contents = paxos::SplitLog({.generation = 1, .end = bytes.size()}, bytes);
  if (contents.payloads.empty() || !Decode<paxos::LogHeader>(contents.payloads.front()).ok()) return false;
  paxos::Image image;
  for (const std::string_view payload : std::span(contents.payloads).subspan(1)) {
    const auto update = Decode<paxos::Update>(payload);
    if (!update.ok() || !image.Apply(*update)) return false;
  }
  return contents.damage.ok();
}

std::string FramePaxosLog(const Parts& parts) {
  paxos::LogName name{.generation = 1};
  std::string log;
  for (const std::string& part : parts) log += name.Extend(part);
  return log;
}

Parts SamplePaxosLog(Random& random) {
  paxos::Update update;
  Fill(random, update, 0);
  update.first = 1;
  return {EncodedSample<paxos::LogHeader>(random), Encode(update)};
}

constexpr files::ChunkId kChunk{1};

// The two readers of a replica must agree on how much of it is intact.
bool ReadReplica(std::string bytes) {
  const files::ReplicaScan scan = files::ScanReplica(kChunk, bytes);
  const std::string contents = files::DecodeRecords(kChunk, bytes);
  TT_CHECK(contents.size() == scan.index.end.offset);
  return !contents.empty() && !scan.corrupt();
}

// A part is a record from just after its checksum, so its header is the fuzzer's too.
std::string FrameReplica(const Parts& parts) {
  std::string file;
  for (const std::string& part : parts) {
    AppendFixed(file, Checksum(part, Mix(Scramble(kChunk.value), file.size() / kSectorSize)));
    file += part;
    file.resize((file.size() + kSectorSize - 1) / kSectorSize * kSectorSize);
  }
  return file;
}

Parts SampleReplica(Random& random) {
  files::RecordIndex index{.version = {1}};
  Parts parts(3);
  for (std::string& part : parts) {
    const std::string bytes(1 + random.Below(2 * kSectorSize), 'x');
    part = files::EncodeRecords(kChunk, bytes, index.end.offset, index).substr(sizeof(uint64_t));
  }
  return parts;
}

struct LogFormat {
  bool (*read)(std::string);
  std::string (*frame)(const Parts&);
  Parts (*sample)(Random&);
};
constexpr LogFormat kLogFormats[] = {{ReadCommitLog, FrameCommitLog, SampleCommitLog},
                                     {ReadPaxosLog, FramePaxosLog, SamplePaxosLog},
                                     {ReadReplica, FrameReplica, SampleReplica}};

bool RunLog(std::string_view input) {
  if (input.empty()) return false;
  const LogFormat& format = kLogFormats[static_cast<uint8_t>(input[0]) % std::size(kLogFormats)];
  input.remove_prefix(1);
  return format.read(std::string(input)) || format.read(format.frame(Split(input)));
}

std::vector<std::string> LogSeeds() {
  Random random(1);
  std::vector<std::string> seeds;
  for (size_t round = 0; round < 8 * std::size(kLogFormats); ++round) {
    const char choice = static_cast<char>(round % std::size(kLogFormats));
    const LogFormat& format = kLogFormats[round % std::size(kLogFormats)];
    const Parts parts = format.sample(random);
    seeds.push_back(choice + Join(parts));
    seeds.push_back(choice + format.frame(parts));
  }
  return seeds;
}

}  // namespace

const Target kLogs{"logs", RunLog, LogSeeds};

}  // namespace tabletop::fuzz
