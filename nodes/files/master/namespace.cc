#include "nodes/files/master/namespace.h"

#include <fmt/format.h>

#include "engine/runtime/seam.h"
#include "nodes/files/client/events.h"

namespace tabletop::files {
namespace {

template <typename T>
absl::StatusOr<T> Disclose(std::string_view bytes) {
  ASSIGN_OR_RETURN(const Envelope envelope, Decode<Envelope>(bytes));
  if (envelope.format == kMasterFormat) return Decode<T>(envelope.body);
  return absl::FailedPreconditionError(
      fmt::format("the file master's state is in format {}, and this release reads {}; run a newer one",
                  envelope.format, kMasterFormat));
}

ListFiles::Key KeyOf(const FileRecord& file) { return {file.path, file.deletion ? file.deletion->tick : Tick{}}; }

}  // namespace

std::string Namespace::Apply(std::string_view command, paxos::Ballot ballot) {
  const absl::StatusOr<Command> decoded = Disclose<Command>(command);
  if (!decoded.ok()) {
    env_.Exit(MessageOf(decoded.status()));
    return {};
  }
  EnterEra(paxos::EraOf(ballot));
  return Encode(Packed::Of(std::visit([this](const auto& change) { return Carry(change); }, *decoded)));
}

// A group that is forced on without a majority may have lost commands, and with them ids that chunkservers and clients
// still hold. Each era counts from far beyond those.
void Namespace::EnterEra(paxos::Era era) {
  const uint64_t first = uint64_t{era} << 44;
  for (uint64_t* count : {&state_.changes, &state_.tick.value, &state_.last_chunk.value})
    *count = std::max(*count, first);
}

std::string Namespace::Snapshot() const { return Enclose(state_); }

absl::Status Namespace::Restore(std::string_view snapshot) {
  ASSIGN_OR_RETURN(state_, Disclose<State>(snapshot));
  paths_.clear();
  trash_.clear();
  for (const auto& [id, file] : state_.files) List(file);
  return absl::OkStatus();
}

absl::StatusOr<const FileRecord*> Namespace::FindFile(const std::string& path) const {
  const auto found = paths_.find({path, {}});
  if (found == paths_.end()) return absl::NotFoundError("there is no file " + Quote(path));
  return FindFile(found->second);
}

const FileRecord* Namespace::FindFile(FileId file) const {
  const auto found = state_.files.find(file);
  return found == state_.files.end() ? nullptr : &found->second;
}

const ChunkRecord* Namespace::FindChunk(ChunkId chunk) const {
  const auto found = state_.chunks.find(chunk);
  return found == state_.chunks.end() ? nullptr : &found->second;
}

absl::StatusOr<const FileRecord*> Namespace::FindWritable(FileId id) const {
  const FileRecord* file = FindFile(id);
  if (file != nullptr && !file->deletion && file->phase == Phase::kOpen) return file;
  return absl::PermissionDeniedError(fmt::format("the file has been {}", file == nullptr  ? "removed"
                                                                         : file->deletion ? "deleted"
                                                                                          : "sealed"));
}

std::vector<FileId> Namespace::FilesIn(const Index& index, const Tree& tree, size_t limit) {
  std::vector<FileId> files;
  // Paths such as "a.txt" sort between "a" and "a/".
  for (const std::string& first : {tree.root(), tree.prefix()}) {
    const auto belongs = [&](const std::string& path) {
      return first == tree.root() ? path == first : path.starts_with(first);
    };
    for (auto entry = index.lower_bound({first, {}});
         entry != index.end() && belongs(entry->first.first) && files.size() <= limit; ++entry) {
      files.push_back(entry->second);
    }
  }
  return files;
}

bool Namespace::IsOpen(ChunkId chunk) const {
  const ChunkRecord* record = FindChunk(chunk);
  return record != nullptr && !record->sealed;
}

OpenChunk Namespace::LastChunk(const FileRecord& file) const {
  OpenChunk last{.file = file.id, .id = file.last, .start = file.size, .priority = file.priority};
  if (const ChunkRecord* chunk = FindChunk(file.last)) {
    last.start -= chunk->sealed.value_or(Contents{}).length;
    last.chain = chunk->chain;
  }
  return last;
}

Namespace::Result Namespace::Carry(const Empty& /*nothing*/) { return Outcome{}; }

Namespace::Result Namespace::Carry(const Amend& amend) {
  if (const std::optional<Packed> receipt = state_.receipts.Find(amend.ticket)) {
    Probe<"files.edit-repeated">(env_);
    return receipt->As<Outcome>();
  }
  state_.tick = state_.tick.Next();
  Result result = std::visit([&](const auto& edit) { return Make(edit, amend); }, amend.edit);
  if (result.ok()) result->tick = state_.tick;
  if (!absl::IsAborted(result.status())) state_.receipts.Keep(amend.ticket, state_.tick, Packed::Of(result));
  return result;
}

Namespace::Result Namespace::Carry(const ExtendFile& extend) {
  const WriterPlace& place = extend.place;
  RETURN_IF_ERROR(FindWritable(place.file).status());
  FileRecord& file = state_.files.at(place.file);
  RETURN_IF_ERROR(CheckNotBarred(file));
  if (place.chunk == file.before_last) {
    Probe<"files.add-chunk-repeated">(env_);
  } else {
    RETURN_IF_ERROR(StopAt(file, place));
    Attach(file, extend.chain);
  }
  return Outcome{.chunk = LastChunk(file)};
}

Namespace::Result Namespace::Carry(const ExtendRecords& extend) {
  RETURN_IF_ERROR(FindWritable(extend.file).status());
  FileRecord& file = state_.files.at(extend.file);
  if (!IsOpen(file.last)) Attach(file, extend.chain);
  return Outcome{.chunk = LastChunk(file)};
}

Namespace::Result Namespace::Carry(const EndChunk& end) {
  if (!IsOpen(end.chunk)) return Outcome{};
  FileRecord& file = state_.files.at(state_.chunks.at(end.chunk).file);
  SealLastChunk(file, end.contents);
  if (file.phase == Phase::kSealing) Finish(file, Phase::kSealed);
  return Outcome{};
}

Namespace::Result Namespace::Carry(const CloseFile& close) {
  const FileRecord* known = FindFile(close.place.file);
  if (known != nullptr && known->phase == Phase::kClosed) return Outcome{};
  RETURN_IF_ERROR(FindWritable(close.place.file).status());
  FileRecord& file = state_.files.at(close.place.file);
  RETURN_IF_ERROR(StopAt(file, close.place));
  Finish(file, Phase::kClosed);
  return Outcome{};
}

Namespace::Result Namespace::Carry(const BarWriter& bar) {
  state_.barred.insert(bar.writer);
  return Outcome{};
}

Namespace::Result Namespace::Carry(const AgeTrash& age) {
  std::vector<FileId> expired;
  for (const auto& [key, id] : trash_) {
    std::optional<Deletion>& deletion = state_.files.at(id).deletion;
    TT_CHECK(deletion.has_value());
    if (std::exchange(deletion->aged, true)) deletion->time_left -= age.by;
    if (deletion->time_left <= 0s) expired.push_back(id);
  }
  for (const FileId id : expired) Purge(id);
  if (!expired.empty()) Probe<"files.trash-expired">(env_);
  return Outcome{};
}

Namespace::Result Namespace::Carry(const Hello& hello) {
  state_.roster.chunkservers[hello.address] = hello.location;
  return Outcome{};
}

Namespace::Result Namespace::Carry(const ForgetChunkserver& forget) {
  state_.roster.chunkservers.erase(forget.address);
  return Outcome{};
}

absl::Status Namespace::CheckNotBarred(const FileRecord& file) const {
  if (file.kind == FileKind::kRecords || !state_.barred.contains(file.writer)) return absl::OkStatus();
  return absl::PermissionDeniedError(fmt::format("writer {} has been barred", file.writer.value));
}

FileRecord& Namespace::Add(FileRecord file) {
  const FileId id = file.id = {state_.changes + 1};
  file.named = state_.tick;
  List(file);
  return state_.files.emplace_hint(state_.files.end(), id, std::move(file))->second;
}

void Namespace::List(const FileRecord& file) {
  TT_CHECK((file.deletion ? trash_ : paths_).emplace(KeyOf(file), file.id).second);
}

void Namespace::Unlist(const FileRecord& file) { (file.deletion ? trash_ : paths_).erase(KeyOf(file)); }

void Namespace::Free(const FileRecord& file) {
  for (const ChunkId chunk : file.chunks) Claim(chunk, file.replicas, -1);
  Unlist(file);
  state_.files.erase(FileId{file.id});
}

void Namespace::Purge(FileId id) {
  const FileRecord& file = state_.files.at(id);
  env_.Emit(FilePurged{++state_.changes, file.path, id});
  Free(file);
}

// Notes that `count` more files ask for that many replicas of the chunk. It is gone once none asks for any.
void Namespace::Claim(ChunkId chunk, size_t replicas, int count) {
  std::vector<uint32_t>& claims = state_.chunks.at(chunk).claims;
  const size_t wanted_before = claims.size();
  claims.resize(std::max(wanted_before, replicas));
  claims[replicas - 1] += count;
  while (!claims.empty() && claims.back() == 0) claims.pop_back();
  if (claims.size() == wanted_before) return;
  if (claims.empty()) state_.chunks.erase(chunk);
  Tell(chunk);
}

void Namespace::Attach(FileRecord& file, std::vector<Server> chain) {
  const ChunkId chunk = state_.last_chunk = state_.last_chunk.Next();
  file.chunks.push_back(chunk);
  file.before_last = std::exchange(file.last, chunk);
  env_.Emit(ChunkOpened{++state_.changes, chunk, file.path, chain});
  state_.chunks[chunk] = {.priority = file.priority, .file = file.id, .chain = std::move(chain)};
  Claim(chunk, file.replicas, 1);
}

// Seals the last chunk where its writer says, unless the master has sealed it first. A sealed chunk never changes.
absl::Status Namespace::StopAt(FileRecord& file, const WriterPlace& place) {
  if (place.chunk != file.last) return absl::FailedPreconditionError("the writer has left that chunk");
  if (IsOpen(file.last)) {
    SealLastChunk(file, {kFirstVersion, place.length});
  } else if (LastChunk(file).start + place.length > file.size) {
    return absl::DataLossError(fmt::format("chunk {} has lost bytes", place.chunk.value));
  }
  return absl::OkStatus();
}

void Namespace::SealLastChunk(FileRecord& file, Contents contents) {
  TT_CHECK(file.chunks.back() == file.last);
  if (contents.length > 0) {
    ChunkRecord& chunk = state_.chunks.at(file.last);
    chunk.sealed = contents;
    chunk.file = {};
    for (const Server& link : std::exchange(chunk.chain, {})) chunk.homes.push_back(link.address);
    file.size += contents.length;
  } else {
    state_.chunks.erase(file.last);
    file.chunks.pop_back();
  }
  env_.Emit(ChunkSealed{++state_.changes, file.last, contents});
  Tell(file.last);
}

void Namespace::Finish(FileRecord& file, Phase phase) {
  file.phase = phase;
  env_.Emit(FileSealed{++state_.changes, file.path, file.size, file.id});
}

void Namespace::Tell(ChunkId chunk) const {
  if (listener_) listener_(chunk);
}

}  // namespace tabletop::files
