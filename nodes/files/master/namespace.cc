#include "nodes/files/master/namespace.h"

#include <fmt/format.h>

#include "engine/runtime/seam.h"
#include "nodes/files/client/events.h"

namespace tabletop::files {
namespace {

using Phase = FileRecord::Phase;

// Removals are remembered by class and not by path, to bound their memory. Sharing a class only costs a retry.
uint64_t ClassOf(std::string_view path) { return Checksum(path) % 256; }

absl::Status Overtaken(const std::string& path) {
  return absl::AbortedError(fmt::format("{} may have changed since the request was made", Quote(path)));
}

absl::Status TakenFromWriter(const std::string& path) {
  return absl::PermissionDeniedError(fmt::format("{} has been sealed or removed", Quote(path)));
}

}  // namespace

std::string Namespace::Apply(std::string_view command, paxos::Ballot /*ballot*/) {
  const absl::StatusOr<Command> decoded = Decode<Command>(command);
  TT_CHECK(decoded.ok());
  const Result result = std::visit([this](const auto& change) { return Carry(change); }, *decoded);
  return Encode(Outcome{result.status().code(), std::string(MessageOf(result.status())), result.value_or(OpenChunk{})});
}

std::string Namespace::Snapshot() const { return Encode(state_); }

absl::Status Namespace::Restore(std::string_view snapshot) {
  ASSIGN_OR_RETURN(state_, Decode<State>(snapshot));
  return absl::OkStatus();
}

absl::StatusOr<const FileRecord*> Namespace::FindFile(const std::string& path) const {
  const auto found = state_.files.find(path);
  if (found == state_.files.end()) return absl::NotFoundError("there is no file " + Quote(path));
  return &found->second;
}

const ChunkRecord* Namespace::FindChunk(ChunkId chunk) const {
  const auto found = state_.chunks.find(chunk);
  return found == state_.chunks.end() ? nullptr : &found->second;
}

bool Namespace::IsOpen(ChunkId chunk) const {
  const ChunkRecord* record = FindChunk(chunk);
  return record != nullptr && !record->sealed;
}

ByteCount Namespace::SizeOf(const FileRecord& file) const {
  ByteCount size = 0;
  for (const ChunkId chunk : file.chunks) size += state_.chunks.at(chunk).sealed.value_or(Contents{}).length;
  return size;
}

ListFiles::Reply Namespace::List(const ListFiles& request, size_t limit) const {
  const auto& files = state_.files;
  ListFiles::Reply page{state_.tick};
  auto entry = request.after < request.prefix ? files.lower_bound(request.prefix) : files.upper_bound(request.after);
  for (; entry != files.end() && entry->first.starts_with(request.prefix); ++entry) {
    page.more = page.files.size() == limit;
    if (page.more) break;
    const auto& [path, file] = *entry;
    page.files.push_back({path, file.writer, file.final(), SizeOf(file)});
  }
  return page;
}

Namespace::Result Namespace::Carry(const Empty& /*nothing*/) { return OpenChunk{}; }

Namespace::Result Namespace::Carry(const StartFile& start) {
  const CreateFile& request = start.request;
  RETURN_IF_ERROR(CheckNotBarred(request.writer));
  if (const auto existing = FindFile(request.path); existing.ok()) {
    if ((*existing)->token != request.token) {
      return absl::AlreadyExistsError(fmt::format("{} exists already", Quote(request.path)));
    }
    Probe<"files.create-repeated">(env_);
    return LastChunk(**existing);
  }
  const auto removal = state_.removals.find(ClassOf(request.path));
  if (removal != state_.removals.end() && removal->second > request.seen) return Overtaken(request.path);

  state_.tick = state_.tick.Next();
  FileRecord& file = state_.files[request.path] = {state_.tick, request.writer, request.priority, request.token};
  env_.Emit(FileCreated{++state_.changes, request.path, request.writer});
  Attach(request.path, file, start.chain);
  return LastChunk(file);
}

Namespace::Result Namespace::Carry(const ExtendFile& extend) {
  const WriterPlace& place = extend.place;
  ASSIGN_OR_RETURN(FileRecord* const file, FileOf(place));
  if (file->phase != Phase::kOpen) return TakenFromWriter(place.path);
  RETURN_IF_ERROR(CheckNotBarred(file->writer));
  if (place.chunk == file->before_last) {
    Probe<"files.add-chunk-repeated">(env_);
  } else {
    RETURN_IF_ERROR(StopAt(*file, place));
    Attach(place.path, *file, extend.chain);
  }
  return LastChunk(*file);
}

Namespace::Result Namespace::Carry(const EndChunk& end) {
  if (!IsOpen(end.chunk)) return OpenChunk{};
  const std::string path = state_.chunks.at(end.chunk).path;
  FileRecord& file = state_.files.at(path);
  SealLastChunk(file, end.contents);
  if (file.phase == Phase::kSealing) Finish(path, file, Phase::kSealed);
  return OpenChunk{};
}

Namespace::Result Namespace::Carry(const CloseFile& close) {
  ASSIGN_OR_RETURN(FileRecord* const file, FileOf(close.place));
  if (file->phase == Phase::kClosed) return OpenChunk{};
  if (file->phase != Phase::kOpen) return TakenFromWriter(close.place.path);
  RETURN_IF_ERROR(StopAt(*file, close.place));
  Finish(close.place.path, *file, Phase::kClosed);
  return OpenChunk{};
}

Namespace::Result Namespace::Carry(const SealFile& seal) {
  RETURN_IF_ERROR(FindFile(seal.path).status());
  FileRecord& file = state_.files.at(seal.path);
  if (file.phase == Phase::kOpen) {
    if (file.created > seal.seen) return Overtaken(seal.path);
    file.phase = Phase::kSealing;
    if (!IsOpen(file.last)) Finish(seal.path, file, Phase::kSealed);
  }
  return LastChunk(file);
}

Namespace::Result Namespace::Carry(const RemoveFiles& remove) {
  for (const std::string& path : remove.paths) {
    const auto found = state_.files.find(path);
    if (found != state_.files.end() && found->second.created > remove.seen) return Overtaken(path);
  }
  for (const std::string& path : remove.paths) {
    const auto removed = state_.files.extract(path);
    if (!removed) continue;
    state_.removals[ClassOf(path)] = state_.tick = state_.tick.Next();
    env_.Emit(FileRemoved{++state_.changes, path});
    for (const ChunkId chunk : removed.mapped().chunks) {
      state_.chunks.erase(chunk);
      Tell(chunk);
    }
  }
  return OpenChunk{};
}

Namespace::Result Namespace::Carry(const BarWriter& bar) {
  state_.barred.insert(bar.writer);
  return OpenChunk{};
}

Namespace::Result Namespace::Carry(const Hello& hello) {
  state_.chunkservers.insert(hello.address);
  return OpenChunk{};
}

absl::StatusOr<FileRecord*> Namespace::FileOf(const WriterPlace& place) {
  const auto found = state_.files.find(place.path);
  if (found == state_.files.end() || found->second.created != place.file) return TakenFromWriter(place.path);
  return &found->second;
}

absl::Status Namespace::CheckNotBarred(WriterId writer) const {
  if (!state_.barred.contains(writer)) return absl::OkStatus();
  return absl::PermissionDeniedError(fmt::format("writer {} has been barred", writer.value));
}

OpenChunk Namespace::LastChunk(const FileRecord& file) const {
  const ChunkRecord* chunk = FindChunk(file.last);
  return {file.created, file.last, chunk == nullptr ? std::vector<Server>() : chunk->chain, file.priority};
}

void Namespace::Attach(const std::string& path, FileRecord& file, std::vector<Server> chain) {
  const ChunkId chunk = state_.last_chunk = state_.last_chunk.Next();
  file.chunks.push_back(chunk);
  file.before_last = std::exchange(file.last, chunk);
  env_.Emit(ChunkOpened{++state_.changes, chunk, path, chain});
  state_.chunks[chunk] = {.priority = file.priority, .path = path, .chain = std::move(chain)};
  Tell(chunk);
}

// Seals the last chunk where its writer says. If the master sealed it first, it may have kept an append that was never
// acknowledged. That is cut off, because the writer sends it again.
absl::Status Namespace::StopAt(FileRecord& file, const WriterPlace& place) {
  if (place.chunk != file.last) return absl::FailedPreconditionError("the writer has left that chunk");
  const ChunkRecord* chunk = FindChunk(file.last);
  const std::optional<Contents> sealed = chunk == nullptr ? Contents{} : chunk->sealed;
  if (sealed && sealed->length < place.length) {
    return absl::DataLossError(fmt::format("chunk {} of {} has lost bytes", place.chunk.value, Quote(place.path)));
  }
  if (!sealed || sealed->length > place.length) {
    if (sealed) Probe<"files.sealed-chunk-cut-back">(env_);
    SealLastChunk(file, {sealed ? sealed->version : kFirstVersion, place.length});
  }
  return absl::OkStatus();
}

void Namespace::SealLastChunk(FileRecord& file, Contents contents) {
  TT_CHECK(file.chunks.back() == file.last);
  if (contents.length > 0) {
    state_.chunks[file.last] = {.priority = file.priority, .sealed = contents};
  } else {
    state_.chunks.erase(file.last);
    file.chunks.pop_back();
  }
  env_.Emit(ChunkSealed{++state_.changes, file.last, contents});
  Tell(file.last);
}

void Namespace::Finish(const std::string& path, FileRecord& file, Phase phase) {
  file.phase = phase;
  env_.Emit(FileSealed{++state_.changes, path, SizeOf(file)});
}

void Namespace::Tell(ChunkId chunk) const {
  if (listener_) listener_(chunk);
}

}  // namespace tabletop::files
