#include "nodes/files/client/client.h"

#include <algorithm>
#include <iterator>

#include "nodes/files/client/lookup.h"

namespace tabletop::files {
namespace {

constexpr Tolerance kFromLeader;

template <typename T>
Task<absl::StatusOr<T>> Undated(Task<absl::StatusOr<Dated<T>>> asking) {
  CO_ASSIGN_OR_RETURN(Dated<T> answer, co_await asking);
  co_return std::move(answer.value);
}

Task<absl::StatusOr<size_t>> EditTree(Channel& channel, Edit edit) {
  CO_ASSIGN_OR_RETURN(const Outcome outcome, co_await channel.Make(std::move(edit)));
  co_return outcome.files;
}

}  // namespace

Client::Client(rpc::Endpoint& endpoint, const std::vector<std::string>& masters, Location location, Settings settings)
    : channel_(std::make_unique<Channel>(endpoint, masters, location, std::move(settings))) {}

Client::~Client() = default;

bool Client::short_of_room() const { return channel_->track_record().short_of_room(); }

Task<absl::StatusOr<std::unique_ptr<Writer>>> Client::Create(std::string path, WriterId writer, Priority priority,
                                                             size_t replicas) {
  CO_ASSIGN_OR_RETURN(Outcome outcome,
                      co_await channel_->Make(CreateFile{path, FileKind::kBytes, writer, priority, replicas}));
  co_return std::make_unique<Writer>(*channel_, std::move(path), std::move(outcome.chunk));
}

Task<absl::StatusOr<std::shared_ptr<Reader>>> Client::Open(std::string path) {
  return Undated(OpenReader(*channel_, std::move(path), kFromLeader));
}

Task<absl::Status> Client::CreateRecords(std::string path, size_t replicas) {
  CreateFile edit{.path = std::move(path), .kind = FileKind::kRecords, .replicas = replicas};
  co_return (co_await channel_->Make(std::move(edit))).status();
}

Task<absl::StatusOr<std::unique_ptr<Appender>>> Client::AppendTo(std::string path) {
  CO_ASSIGN_OR_RETURN(const Dated<Layout> layout,
                      co_await LocateRecords(*channel_, {.path = path, .from = UINT64_MAX}, kFromLeader));
  co_return std::make_unique<Appender>(*channel_, std::move(path), layout.value.file);
}

Task<absl::StatusOr<std::unique_ptr<RecordReader>>> Client::OpenRecords(std::string path) {
  return Undated(OpenRecordReader(*channel_, std::move(path), kFromLeader));
}

Task<absl::StatusOr<std::vector<FileInfo>>> Client::List(std::string prefix) {
  return Undated(ListAll(*channel_, {std::move(prefix)}, kFromLeader));
}

Task<absl::StatusOr<size_t>> Client::Rename(std::string from, std::string to) {
  return EditTree(*channel_, RenameTree{std::move(from), std::move(to)});
}

Task<absl::StatusOr<size_t>> Client::Snapshot(std::string from, std::string to) {
  return EditTree(*channel_, CopyTree{std::move(from), std::move(to)});
}

Task<absl::StatusOr<size_t>> Client::SetReplicas(std::string path, size_t replicas) {
  return EditTree(*channel_, ReplicateTree{std::move(path), replicas});
}

Task<absl::StatusOr<size_t>> Client::Delete(std::string path) {
  return EditTree(*channel_, DeleteTree{std::move(path)});
}

Task<absl::StatusOr<size_t>> Client::Undelete(std::string path) {
  return EditTree(*channel_, UndeleteTree{std::move(path)});
}

Task<absl::StatusOr<std::vector<FileInfo>>> Client::ListTrash(std::string prefix) {
  return Undated(ListAll(*channel_, {.prefix = std::move(prefix), .trash = true}, kFromLeader));
}

Task<absl::StatusOr<size_t>> Client::Purge(std::string path) { return EditTree(*channel_, PurgeTree{std::move(path)}); }

Task<absl::Status> Client::Remove(std::vector<std::string> paths) {
  std::erase_if(paths, [](const std::string& path) { return path.size() > kMaxPathSize; });  // They name nothing.
  for (auto first = paths.begin(); first != paths.end();) {
    const auto last = std::ranges::next(first, RemoveFiles::kMaxPaths, paths.end());
    RemoveFiles batch{.paths = {std::make_move_iterator(first), std::make_move_iterator(last)}};
    CO_RETURN_IF_ERROR((co_await channel_->Make(std::move(batch))).status());
    first = last;
  }
  co_return absl::OkStatus();
}

Task<absl::Status> Client::Bar(WriterId writer) {
  co_return (co_await channel_->CallMaster(BarWriter{writer}, channel_->Deadline())).status();
}

Task<absl::StatusOr<ByteCount>> Client::Seal(std::string path) {
  CO_ASSIGN_OR_RETURN(const Outcome outcome, co_await channel_->Make(SealFile{std::move(path)}));
  co_return outcome.size;
}

}  // namespace tabletop::files
