#include "nodes/tablet/sstable_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "nodes/client/shared_calls.h"

namespace tabletop::tablet {
namespace {

// Reads that miss the cache on the same block at the same time share one fetch, unless caching is off.
class FileSource final : public storage::Source {
 public:
  FileSource(const Context& context, std::shared_ptr<files::Reader> file)
      : file_(std::move(file)), caching_(context.storage.block_cache_size > 0), reads_(context.env) {}

  ByteCount size() const override { return file_->size(); }
  Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length) override {
    if (!caching_) return file_->Read(offset, length);
    return reads_.Await({offset, length}, file_->Read(offset, length));
  }

 private:
  std::shared_ptr<files::Reader> file_;
  bool caching_;
  client::SharedCalls<absl::StatusOr<std::string>, std::pair<ByteCount, ByteCount>> reads_;
};

class FileSink final : public storage::Sink {
 public:
  explicit FileSink(files::Writer& file) : file_(file) {}

  Task<absl::Status> Append(std::string bytes) override { return file_.Append(std::move(bytes)); }

 private:
  files::Writer& file_;
};

std::vector<uint32_t> MainHosts(const files::Layout& layout) {
  constexpr size_t kMostHosts = 3;
  std::map<uint32_t, ByteCount> held;
  for (const files::Extent& extent : layout.extents) {
    for (const files::Source& source : extent.sources) held[HostOf(source.address)] += extent.contents.length;
  }
  std::vector<uint32_t> hosts;
  hosts.reserve(held.size());
  for (const auto& [host, bytes] : held) hosts.push_back(host);
  std::ranges::sort(hosts, std::greater(), [&](uint32_t host) { return std::pair(held.at(host), host); });
  hosts.resize(std::min(hosts.size(), kMostHosts));
  return hosts;
}

Task<absl::StatusOr<storage::SstableRef>> OpenAsSstable(const Context& context, std::shared_ptr<files::Reader> file,
                                                        client::SstableRef ref) {
  auto sstable = co_await storage::Sstable::Open(std::make_unique<FileSource>(context, std::move(file)), context.cache);
  if (!sstable.ok()) {
    co_return absl::Status(sstable.status().code(),
                           fmt::format("opening {}: {}", ref.path, MessageOf(sstable.status())));
  }
  co_return storage::SstableRef{*std::move(sstable), std::move(ref.path), std::move(ref.range)};
}

}  // namespace

Task<absl::StatusOr<storage::SstableRef>> OpenSstable(const Context& context, client::SstableRef ref) {
  CO_ASSIGN_OR_RETURN(std::shared_ptr<files::Reader> file, co_await context.files.Open(ref.path));
  co_return co_await OpenAsSstable(context, std::move(file), std::move(ref));
}

Task<absl::StatusOr<WrittenSstable>> WriteSstable(const Context& context, TableId table, std::string path,
                                                  const storage::Merge& merge, std::string attachment) {
  const auto priority =
      client::LevelOf(table) == client::Level::kUser ? files::Priority::kNormal : files::Priority::kHigh;
  CO_ASSIGN_OR_RETURN(const auto file, co_await context.files.Create(path, {context.server().value}, priority));
  FileSink sink(*file);
  CO_RETURN_IF_ERROR(co_await storage::WriteMerge(context.env, context.storage, merge, std::move(attachment), sink));
  CO_RETURN_IF_ERROR(co_await file->Close());

  CO_ASSIGN_OR_RETURN(const std::shared_ptr<files::Reader> reader, co_await context.files.Open(path));
  CO_ASSIGN_OR_RETURN(storage::SstableRef ref,
                      co_await OpenAsSstable(context, reader, {std::move(path), merge.inputs.range}));
  co_return WrittenSstable{std::move(ref), MainHosts(reader->layout())};
}

}  // namespace tabletop::tablet
