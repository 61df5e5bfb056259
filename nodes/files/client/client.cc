#include "nodes/files/client/client.h"

#include <algorithm>
#include <iterator>

#include "nodes/files/client/channel.h"

namespace tabletop::files {

Client::Client(rpc::Endpoint& endpoint, std::vector<std::string> masters, Location location, Settings settings)
    : channel_(std::make_unique<Channel>(endpoint, std::move(masters), location, std::move(settings))) {}

Client::~Client() = default;

Task<absl::StatusOr<std::unique_ptr<Writer>>> Client::Create(std::string path, WriterId writer, Priority priority,
                                                             size_t /*replicas*/) {
  CreateFile request{.path = path,
                     .writer = writer,
                     .priority = priority,
                     .token = channel_->env().random().Next(),
                     .advice = channel_->Advise()};
  CO_ASSIGN_OR_RETURN(OpenChunk chunk, co_await channel_->CallMaster(std::move(request), channel_->Deadline()));
  channel_->See(chunk.file);
  co_return std::make_unique<Writer>(*channel_, std::move(path), std::move(chunk));
}

Task<absl::StatusOr<std::shared_ptr<Reader>>> Client::Open(std::string path) {
  CO_ASSIGN_OR_RETURN(Layout layout, co_await channel_->CallMaster(LocateFile{path}, channel_->Deadline()));
  channel_->See(layout.file);
  co_return std::make_shared<Reader>(*channel_, std::move(path), std::move(layout));
}

Task<absl::StatusOr<std::vector<FileInfo>>> Client::List(std::string prefix) {
  std::vector<FileInfo> files;
  for (ListFiles request{std::move(prefix)};; request.after = files.back().path) {
    CO_ASSIGN_OR_RETURN(auto page, co_await channel_->CallMaster(request, channel_->Deadline()));
    channel_->See(page.tick);
    std::ranges::move(page.files, std::back_inserter(files));
    if (!page.more || page.files.empty()) co_return files;
  }
}

Task<absl::Status> Client::Remove(std::vector<std::string> paths) {
  std::erase_if(paths, [](const std::string& path) { return path.size() > kMaxPathSize; });  // They name nothing.
  for (auto first = paths.begin(); first != paths.end();) {
    const auto last = std::ranges::next(first, RemoveFiles::kMaxPaths, paths.end());
    RemoveFiles batch{.paths = {std::make_move_iterator(first), std::make_move_iterator(last)}};
    CO_RETURN_IF_ERROR((co_await channel_->CallMaster(std::move(batch), channel_->Deadline())).status());
    first = last;
  }
  co_return absl::OkStatus();
}

Task<absl::Status> Client::Bar(WriterId writer) {
  co_return (co_await channel_->CallMaster(BarWriter{writer}, channel_->Deadline())).status();
}

Task<absl::StatusOr<ByteCount>> Client::Seal(std::string path) {
  CO_ASSIGN_OR_RETURN(const auto reply,
                      co_await channel_->CallMaster(SealFile{.path = std::move(path)}, channel_->Deadline()));
  co_return reply.size;
}

}  // namespace tabletop::files
