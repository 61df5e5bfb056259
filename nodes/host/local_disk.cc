#include "nodes/host/local_disk.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <optional>

#include "engine/runtime/check.h"
#include "engine/runtime/describe.h"
#include "nodes/host/security/descriptor.h"

namespace tabletop::host {
namespace {

using security::Checked;
using security::FileError;

// Copying this much to or from the page cache takes less time than a trip to another thread and back.
constexpr ByteCount kSmallCall = 256 * kKiB;
// A write to the page cache can still wait for a busy disk. After one that has, the loop leaves them all to the workers
// for a while.
constexpr Duration kSlowWrite = 20ms;
constexpr Duration kWariness = 10s;

// An open file or directory. Calls share it, since one that is abandoned may outlive the File.
struct Handle {
  security::Descriptor descriptor;
  std::string name;

  int number() const { return descriptor.number(); }
};

absl::Status CheckFileName(std::string_view name) {
  constexpr std::string_view kForbidden("/\0", 2);
  if (name.empty() || name == "." || name == ".." || name.find_first_of(kForbidden) != std::string_view::npos) {
    return absl::InvalidArgumentError(fmt::format("{} is not the name of a file in a flat directory", Quote(name)));
  }
  return absl::OkStatus();
}

absl::StatusOr<ByteCount> SizeOf(const Handle& file) {
  struct stat facts{};
  RETURN_IF_ERROR(Checked(fstat(file.number(), &facts), "measure", file.name));
  return facts.st_size;
}

// With RWF_NOWAIT in `flags`, it fails unless all the bytes are in the page cache.
absl::StatusOr<std::string> ReadFully(const Handle& file, ByteCount offset, ByteCount length, int flags) {
  ASSIGN_OR_RETURN(const ByteCount size, SizeOf(file));
  std::string bytes(std::min(length, size - std::min(offset, size)), '\0');
  for (size_t done = 0; done < bytes.size();) {
    const iovec rest{&bytes[done], bytes.size() - done};
    const ssize_t count = TEMP_FAILURE_RETRY(preadv2(file.number(), &rest, 1, offset + done, flags));
    // Some kernels give 0, as for the end of the file, when they would have had to wait.
    if (count < 0 || (count == 0 && flags != 0)) return FileError("read", file.name);
    if (count == 0) bytes.resize(done);
    done += count;
  }
  return bytes;
}

absl::StatusOr<std::vector<std::string>> ListFiles(const Handle& directory) {
  std::vector<std::string> names;
  try {
    for (const auto& entry : std::filesystem::directory_iterator(directory.name)) {
      if (!entry.is_directory()) names.push_back(entry.path().filename());
    }
  } catch (const std::filesystem::filesystem_error& error) {
    return absl::UnavailableError(error.what());
  }
  std::ranges::sort(names);
  return names;
}

// A new file system has only lost+found.
bool IsEmptyDirectory(const std::string& path) {
  std::error_code error;
  std::filesystem::directory_iterator entry(path, error);
  if (entry != end(entry) && entry->path().filename() == "lost+found") entry.increment(error);
  return !error && entry == end(entry);
}

// Decides where each call runs, and reports how it went.
class Dispatcher {
 public:
  Dispatcher(Loop& loop, Workers& workers, LocalDisk::Watcher watcher)
      : loop_(loop), workers_(workers), watcher_(std::move(watcher)) {}

  // `call` must own all that it uses.
  template <typename Call>
  Task<std::invoke_result_t<Call>> Run(Call call) {
    auto result = co_await workers_.Compute(std::move(call));
    Report(result);
    co_return result;
  }

  Task<absl::Status> Sync(std::function<absl::Status()> call) {
    const Time start = loop_.Now();
    const absl::Status status = co_await Run(std::move(call));
    watcher_.synced(loop_.Now() - start);
    co_return status;
  }

  Task<absl::StatusOr<std::string>> Read(std::shared_ptr<const Handle> file, ByteCount offset, ByteCount length) {
    if (length <= kSmallCall && workers_.settled()) {
      if (auto cached = ReadFully(*file, offset, length, RWF_NOWAIT); cached.ok()) co_return cached;
    }
    co_return co_await Run([file, offset, length] { return ReadFully(*file, offset, length, 0); });
  }

  Task<absl::Status> Write(std::shared_ptr<const Handle> file, ByteCount offset, std::string bytes) {
    const Time start = loop_.Now();
    const bool here = bytes.size() <= kSmallCall && workers_.settled() && start >= wary_until_;
    auto write = [file, offset, bytes = std::move(bytes)] {
      return security::WriteFully(file->descriptor, file->name, offset, bytes);
    };
    if (!here) co_return co_await Run(std::move(write));

    const absl::Status status = write();
    if (loop_.Now() - start > kSlowWrite) wary_until_ = loop_.Now() + kWariness;
    Report(status);
    co_return status;
  }

 private:
  void Report(const absl::Status& status) const {
    if (absl::IsUnavailable(status) || absl::IsResourceExhausted(status)) watcher_.failed(status);
  }
  template <typename T>
  void Report(const absl::StatusOr<T>& result) const {
    Report(result.status());
  }

  Loop& loop_;
  Workers& workers_;
  LocalDisk::Watcher watcher_;
  Time wary_until_;
};

class LocalFile final : public File {
 public:
  LocalFile(Handle file, Dispatcher& calls) : file_(std::make_shared<Handle>(std::move(file))), calls_(calls) {}

  ByteCount size() const override {
    // This fails only once the file system has shut down, and any guess would pass for the end of the file.
    const absl::StatusOr<ByteCount> size = SizeOf(*file_);
    TT_CHECK(size.ok());
    return *size;
  }

  Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length) override {
    return calls_.Read(file_, offset, length);
  }

  Task<absl::Status> Write(ByteCount offset, std::string bytes) override {
    return calls_.Write(file_, offset, std::move(bytes));
  }

  Task<absl::Status> Truncate(ByteCount size) override {
    return calls_.Run(
        [file = file_, size] { return Checked(ftruncate(file->number(), size), "truncate", file->name); });
  }

  Task<absl::Status> Sync() override {
    return calls_.Sync([file = file_] { return Checked(fdatasync(file->number()), "sync", file->name); });
  }

 private:
  std::shared_ptr<const Handle> file_;
  Dispatcher& calls_;
};

// It outlives its workers' threads, so its calls may borrow it.
class DirectoryDisk final : public LocalDisk {
 public:
  DirectoryDisk(Handle directory, DiskAccess access, Dispatcher calls)
      : directory_(std::move(directory)), access_(access), calls_(std::move(calls)) {}

  Task<absl::StatusOr<std::unique_ptr<File>>> Create(std::string name) override {
    return calls_.Run([this, name = std::move(name)]() -> absl::StatusOr<std::unique_ptr<File>> {
      // Truncating instead would empty the old file under those who have it open.
      if (absl::Status removed = Unlink(name); !removed.ok() && !absl::IsNotFound(removed)) return removed;
      if (unclaimed_) {
        RETURN_IF_ERROR(Checked(fchmod(directory_.number(), S_IRWXU), "set the mode of", directory_.name));
        unclaimed_ = false;
      }
      return OpenFile(name, O_CREAT | O_EXCL);
    });
  }

  Task<absl::StatusOr<std::unique_ptr<File>>> Open(std::string name) override {
    return calls_.Run([this, name = std::move(name)] { return OpenFile(name, 0); });
  }

  Task<absl::Status> Rename(std::string from, std::string to) override {
    return calls_.Run([this, from = std::move(from), to = std::move(to)] {
      RETURN_IF_ERROR(CheckMayChange(from));
      RETURN_IF_ERROR(CheckMayChange(to));
      return Checked(renameat(directory_.number(), from.c_str(), directory_.number(), to.c_str()), "rename", from);
    });
  }

  Task<absl::Status> Remove(std::string name) override {
    return calls_.Run([this, name = std::move(name)] { return Unlink(name); });
  }

  Task<absl::StatusOr<std::vector<std::string>>> List() override {
    return calls_.Run([this] { return ListFiles(directory_); });
  }

  Task<absl::Status> SyncDirectory() override {
    return calls_.Sync([this] { return Checked(fsync(directory_.number()), "sync", directory_.name); });
  }

  Task<absl::StatusOr<Space>> Measure() override {
    return calls_.Run([this] { return MeasureNow(); });
  }

  absl::StatusOr<Space> MeasureNow() const override {
    struct statvfs facts{};
    RETURN_IF_ERROR(Checked(fstatvfs(directory_.number(), &facts), "measure", directory_.name));
    return Space{.capacity = facts.f_blocks * facts.f_frsize, .free = facts.f_bavail * facts.f_frsize};
  }

 private:
  absl::StatusOr<std::unique_ptr<File>> OpenFile(const std::string& name, int flags) {
    RETURN_IF_ERROR(CheckFileName(name));
    flags |= access_ == DiskAccess::kRead ? O_RDONLY : O_RDWR;
    const int file = openat(directory_.number(), name.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return FileError("open", name);
    return std::unique_ptr<File>(std::make_unique<LocalFile>(Handle{security::Descriptor(file), name}, calls_));
  }

  absl::Status CheckMayChange(const std::string& name) const {
    return access_ == DiskAccess::kRead ? FileError("change", name, EROFS) : CheckFileName(name);
  }

  absl::Status Unlink(const std::string& name) const {
    RETURN_IF_ERROR(CheckMayChange(name));
    return Checked(unlinkat(directory_.number(), name.c_str(), 0), "remove", name);
  }

  Handle directory_;
  DiskAccess access_;
  std::atomic<bool> unclaimed_ = IsEmptyDirectory(directory_.name);
  Dispatcher calls_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<LocalDisk>> LocalDisk::At(const std::string& directory, DiskAccess access, Loop& loop,
                                                         Workers& workers, Watcher watcher) {
  security::Descriptor opened(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  RETURN_IF_ERROR(Checked(opened.number(), "open the directory", directory));
  if (flock(opened.number(), (access == DiskAccess::kRead ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return FileError("lock", directory);
    return absl::FailedPreconditionError(
        fmt::format("another process is using {}; stop it, or choose another directory", Quote(directory)));
  }
  return std::unique_ptr<LocalDisk>(std::make_unique<DirectoryDisk>(Handle{std::move(opened), directory}, access,
                                                                    Dispatcher(loop, workers, std::move(watcher))));
}

}  // namespace tabletop::host
