#include "tests/bench/storage/local_tablet.h"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "engine/runtime/codec.h"
#include "engine/storage/log_record.h"
#include "nodes/host/security/descriptor.h"
#include "tests/bench/storage/measure.h"

namespace tabletop::bench {

// Makes its system calls on the caller's thread, as RocksDB does.
class LocalFile final : public storage::Sink, public storage::Source {
 public:
  explicit LocalFile(std::string path)
      : path_(std::move(path)), file_(open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    Must(security::Checked(file_.number(), "create", path_));
  }
  ~LocalFile() override { unlink(path_.c_str()); }

  absl::Status Write(std::string_view bytes) {
    return security::WriteFully(file_, path_, std::exchange(size_, size_ + bytes.size()), bytes);
  }
  absl::Status Sync() const { return security::Checked(fdatasync(file_.number()), "sync", path_); }

  Task<absl::Status> Append(std::string bytes) override { co_return Write(bytes); }
  ByteCount size() const override { return size_; }
  Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length) override {
    std::string bytes(length, '\0');
    if (pread(file_.number(), bytes.data(), length, offset) != std::ssize(bytes)) {
      co_return security::FileError("read", path_);
    }
    co_return bytes;
  }

 private:
  std::string path_;
  security::Descriptor file_;
  ByteCount size_ = 0;
};

LocalTablet::LocalTablet(Env& env, std::string directory, const storage::Settings& settings, Schema schema,
                         ByteCount memtable_size)
    : env_(env),
      directory_(std::move(directory)),
      settings_(settings),
      memtable_size_(memtable_size),
      cache_(settings),
      store_(env, settings, std::move(schema), {}),
      log_(NewFile()) {}

LocalTablet::~LocalTablet() = default;

std::unique_ptr<LocalFile> LocalTablet::NewFile() {
  return std::make_unique<LocalFile>(fmt::format("{}/{}", directory_, files_++));
}

Task<> LocalTablet::Mutate(const RowChange& change) {
  Must(Validate(change, store_.schema()));
  storage::Basis basis;
  if (storage::NeedsRead(change)) basis = Must(co_await store_.ReadBasis(change));
  stamp_.time = std::max<uint64_t>(env_.WallNow().time_since_epoch() / 1us, stamp_.time + 1);
  const storage::Resolution resolution =
      Must(storage::Resolve(change, store_.schema(), basis, stamp_, static_cast<Timestamp>(stamp_.time)));

  payload_.clear();
  EncodeTo(payload_, resolution.edit);
  batch_.clear();
  storage::AppendRecord(batch_, payload_);
  Must(log_->Write(batch_));

  store_.Apply(resolution.edit);
  if (store_.memtable_bytes() >= memtable_size_) co_await Flush();
}

Task<> LocalTablet::Flush() {
  store_.Freeze();
  co_await Merge(store_.PlanFlush());
  log_ = NewFile();
  while (std::optional<storage::Merge> compaction = store_.PlanCompaction()) co_await Merge(*std::move(compaction));
}

Task<> LocalTablet::Merge(storage::Merge merge) {
  std::unique_ptr<LocalFile> file = NewFile();
  Must(co_await storage::WriteMerge(env_, settings_, merge, "", *file));
  Must(file->Sync());
  auto sstable = Must(co_await storage::Sstable::Open(std::move(file), cache_));
  store_.Install(merge, {std::move(sstable), "sstable", merge.inputs.range});
}

}  // namespace tabletop::bench
