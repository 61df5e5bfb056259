#include "nodes/host/local_disk.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "engine/runtime/check.h"
#include "engine/runtime/describe.h"

namespace tabletop::host {
namespace {

// An open file or directory. Calls share it, since one that is abandoned may outlive the File.
struct Descriptor {
  Descriptor(int opened, std::string opened_name) : number(opened), name(std::move(opened_name)) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() { close(number); }

  int number;
  std::string name;
};
using SharedDescriptor = std::shared_ptr<const Descriptor>;

// What the system call that just failed means to a user of Disk.
absl::Status Failure(std::string_view action, std::string_view name, int error = errno) {
  absl::StatusCode code = absl::StatusCode::kUnavailable;
  if (error == ENOENT) code = absl::StatusCode::kNotFound;
  if (error == ENOSPC || error == EDQUOT) code = absl::StatusCode::kResourceExhausted;
  return {code, fmt::format("cannot {} {}: {}", action, Quote(name), std::generic_category().message(error))};
}

absl::Status Checked(int result, std::string_view action, std::string_view name) {
  return result < 0 ? Failure(action, name) : absl::OkStatus();
}

absl::Status CheckFileName(std::string_view name) {
  constexpr std::string_view kForbidden("/\0", 2);
  if (name.empty() || name == "." || name == ".." || name.find_first_of(kForbidden) != std::string_view::npos) {
    return absl::InvalidArgumentError(fmt::format("{} is not the name of a file in a flat directory", Quote(name)));
  }
  return absl::OkStatus();
}

absl::StatusOr<ByteCount> SizeOf(const Descriptor& file) {
  struct stat facts{};
  RETURN_IF_ERROR(Checked(fstat(file.number, &facts), "measure", file.name));
  return facts.st_size;
}

absl::StatusOr<std::string> ReadFully(const Descriptor& file, ByteCount offset, ByteCount length) {
  ASSIGN_OR_RETURN(const ByteCount size, SizeOf(file));
  std::string bytes(std::min(length, size - std::min(offset, size)), '\0');
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(file.number, &bytes[done], bytes.size() - done, offset + done));
    if (count < 0) return Failure("read", file.name);
    if (count == 0) bytes.resize(done);
    done += count;
  }
  return bytes;
}

absl::Status WriteFully(const Descriptor& file, ByteCount offset, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(pwrite(file.number, &bytes[done], bytes.size() - done, offset + done));
    if (count < 0) return Failure("write", file.name);
    done += count;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> ListFiles(const Descriptor& directory) {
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

class LocalFile final : public File {
 public:
  LocalFile(SharedDescriptor file, Workers& workers) : file_(std::move(file)), workers_(workers) {}

  ByteCount size() const override {
    // This fails only once the file system has shut down, and any guess would pass for the end of the file.
    const absl::StatusOr<ByteCount> size = SizeOf(*file_);
    TT_CHECK(size.ok());
    return *size;
  }

  Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length) override {
    return workers_.Compute([file = file_, offset, length] { return ReadFully(*file, offset, length); });
  }

  Task<absl::Status> Write(ByteCount offset, std::string bytes) override {
    return workers_.Compute(
        [file = file_, offset, bytes = std::move(bytes)] { return WriteFully(*file, offset, bytes); });
  }

  Task<absl::Status> Truncate(ByteCount size) override {
    return workers_.Compute(
        [file = file_, size] { return Checked(ftruncate(file->number, size), "truncate", file->name); });
  }

  Task<absl::Status> Sync() override {
    return workers_.Compute([file = file_] { return Checked(fdatasync(file->number), "sync", file->name); });
  }

 private:
  SharedDescriptor file_;
  Workers& workers_;
};

// It outlives its workers' threads, so its calls may borrow it.
class LocalDisk final : public Disk {
 public:
  LocalDisk(int directory, std::string path, Workers& workers)
      : directory_(directory, std::move(path)), workers_(workers) {}

  Task<absl::StatusOr<std::unique_ptr<File>>> Create(std::string name) override {
    return workers_.Compute([this, name = std::move(name)]() -> absl::StatusOr<std::unique_ptr<File>> {
      // Truncating instead would empty the old file under those who have it open.
      if (absl::Status removed = Unlink(name); !removed.ok() && !absl::IsNotFound(removed)) return removed;
      return OpenFile(name, O_CREAT | O_EXCL);
    });
  }

  Task<absl::StatusOr<std::unique_ptr<File>>> Open(std::string name) override {
    return workers_.Compute([this, name = std::move(name)] { return OpenFile(name, 0); });
  }

  Task<absl::Status> Rename(std::string from, std::string to) override {
    return workers_.Compute([this, from = std::move(from), to = std::move(to)] {
      RETURN_IF_ERROR(CheckFileName(from));
      RETURN_IF_ERROR(CheckFileName(to));
      return Checked(renameat(directory_.number, from.c_str(), directory_.number, to.c_str()), "rename", from);
    });
  }

  Task<absl::Status> Remove(std::string name) override {
    return workers_.Compute([this, name = std::move(name)] { return Unlink(name); });
  }

  Task<absl::StatusOr<std::vector<std::string>>> List() override {
    return workers_.Compute([this] { return ListFiles(directory_); });
  }

  Task<absl::Status> SyncDirectory() override {
    return workers_.Compute([this] { return Checked(fsync(directory_.number), "sync", directory_.name); });
  }

  Task<absl::StatusOr<Space>> Measure() override {
    return workers_.Compute([this]() -> absl::StatusOr<Space> {
      struct statvfs facts{};
      RETURN_IF_ERROR(Checked(fstatvfs(directory_.number, &facts), "measure", directory_.name));
      return Space{.capacity = facts.f_blocks * facts.f_frsize, .free = facts.f_bavail * facts.f_frsize};
    });
  }

 private:
  absl::StatusOr<std::unique_ptr<File>> OpenFile(const std::string& name, int flags) const {
    RETURN_IF_ERROR(CheckFileName(name));
    const int file = openat(directory_.number, name.c_str(), flags | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return Failure("open", name);
    return std::unique_ptr<File>(std::make_unique<LocalFile>(std::make_shared<Descriptor>(file, name), workers_));
  }

  absl::Status Unlink(const std::string& name) const {
    RETURN_IF_ERROR(CheckFileName(name));
    return Checked(unlinkat(directory_.number, name.c_str(), 0), "remove", name);
  }

  Descriptor directory_;
  Workers& workers_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Disk>> OpenLocalDisk(const std::string& directory, Workers& workers) {
  const int opened = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (opened < 0) return Failure("open the directory", directory);
  std::unique_ptr<Disk> disk = std::make_unique<LocalDisk>(opened, directory, workers);
  if (flock(opened, LOCK_EX | LOCK_NB) == 0) return disk;
  if (errno != EWOULDBLOCK) return Failure("lock", directory);
  return absl::FailedPreconditionError(
      fmt::format("another process is using {}; stop it, or choose another directory", Quote(directory)));
}

}  // namespace tabletop::host
