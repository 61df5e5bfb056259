#include "nodes/tablet/sstable_files.h"

#include <fmt/core.h>

namespace tabletop::tablet {
namespace {

class FileSource final : public storage::Source {
 public:
  explicit FileSource(std::shared_ptr<files::Reader> file) : file_(std::move(file)) {}

  ByteCount size() const override { return file_->size(); }
  Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length) override {
    return file_->Read(offset, length);
  }

 private:
  std::shared_ptr<files::Reader> file_;
};

class FileSink final : public storage::Sink {
 public:
  explicit FileSink(files::Writer& file) : file_(file) {}

  Task<absl::Status> Append(std::string bytes) override { return file_.Append(std::move(bytes)); }

 private:
  files::Writer& file_;
};

}  // namespace

Task<absl::StatusOr<storage::SstableRef>> OpenSstable(const Context& context, client::SstableRef ref) {
  CO_ASSIGN_OR_RETURN(std::shared_ptr<files::Reader> file, co_await context.files.Open(ref.path));
  auto sstable = co_await storage::Sstable::Open(std::make_unique<FileSource>(std::move(file)), context.cache);
  if (!sstable.ok()) {
    co_return absl::Status(sstable.status().code(),
                           fmt::format("opening {}: {}", ref.path, MessageOf(sstable.status())));
  }
  co_return storage::SstableRef{*std::move(sstable), std::move(ref.path), std::move(ref.range)};
}

Task<absl::StatusOr<storage::SstableRef>> WriteSstable(const Context& context, TableId table, std::string path,
                                                       const storage::Merge& merge, std::string attachment) {
  const auto priority =
      client::LevelOf(table) == client::Level::kUser ? files::Priority::kNormal : files::Priority::kHigh;
  CO_ASSIGN_OR_RETURN(const auto file, co_await context.files.Create(path, {context.server().value}, priority));
  FileSink sink(*file);
  CO_RETURN_IF_ERROR(co_await storage::WriteMerge(context.env, context.storage, merge, std::move(attachment), sink));
  CO_RETURN_IF_ERROR(co_await file->Close());
  co_return co_await OpenSstable(context, {std::move(path), merge.inputs.range});
}

}  // namespace tabletop::tablet
