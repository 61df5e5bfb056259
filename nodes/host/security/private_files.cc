#include "nodes/host/security/private_files.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>
#include <filesystem>

namespace tabletop::security {
namespace {

constexpr mode_t kPrivateFile = S_IRUSR | S_IWUSR;

std::string ParentOf(const std::filesystem::path& path) {
  const std::filesystem::path parent = path.parent_path();
  return parent.empty() ? "." : parent;
}

absl::Status SyncDirectory(const std::string& path) {
  const Descriptor directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  RETURN_IF_ERROR(Checked(directory.number(), "open", path));
  return Checked(fsync(directory.number()), "sync", path);
}

// For a file or directory that has just been made at `path`.
absl::Status MakePrivate(const Descriptor& made, const std::string& path, mode_t mode) {
  RETURN_IF_ERROR(Checked(fchmod(made.number(), mode), "set the mode of", path));
  if (geteuid() != 0) return absl::OkStatus();
  struct stat parent{};
  RETURN_IF_ERROR(Checked(stat(ParentOf(path).c_str(), &parent), "find the directory of", path));
  if (parent.st_uid == 0) return absl::OkStatus();
  return Checked(fchown(made.number(), parent.st_uid, parent.st_gid), "set the owner of", path);
}

}  // namespace

absl::Status MakePrivateDirectory(const std::string& path) {
  std::filesystem::path so_far;
  for (const std::filesystem::path& part : std::filesystem::path(path)) {
    so_far /= part;
    const bool made = mkdir(so_far.c_str(), S_IRWXU) == 0;
    if (!made && errno != EEXIST) return FileError("make the directory", so_far.native());
    if (!made) continue;
    const Descriptor directory(open(so_far.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    RETURN_IF_ERROR(Checked(directory.number(), "open", so_far.native()));
    RETURN_IF_ERROR(MakePrivate(directory, so_far, S_IRWXU));
    RETURN_IF_ERROR(SyncDirectory(ParentOf(so_far)));
  }
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored) ? absl::OkStatus() : FileError("use", path, ENOTDIR);
}

absl::Status WritePrivateFile(const std::string& path, std::string_view contents) {
  std::string draft = path + ".draft-XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  RETURN_IF_ERROR(Checked(file.number(), "write", path));
  absl::Cleanup discard = [&] { unlink(draft.c_str()); };
  RETURN_IF_ERROR(MakePrivate(file, path, kPrivateFile));
  RETURN_IF_ERROR(WriteFully(file, path, 0, contents));
  RETURN_IF_ERROR(Checked(fsync(file.number()), "sync", path));
  RETURN_IF_ERROR(Checked(rename(draft.c_str(), path.c_str()), "replace", path));
  std::move(discard).Cancel();
  return SyncDirectory(ParentOf(path));
}

absl::StatusOr<std::string> ReadWholeFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  RETURN_IF_ERROR(Checked(file.number(), "read", path));
  std::string contents;
  std::array<char, 8192> piece;
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(file.number(), piece.data(), piece.size()))) {
    if (count < 0) return FileError("read", path);
    contents.append(piece.data(), count);
  }
  return contents;
}

absl::StatusOr<Descriptor> LockFile(const std::string& path) {
  const Descriptor made(open(path.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, kPrivateFile));
  if (made.number() < 0 && errno != EEXIST) return FileError("lock", path);
  if (made.number() >= 0) RETURN_IF_ERROR(MakePrivate(made, path, kPrivateFile));

  Descriptor file(open(path.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
  RETURN_IF_ERROR(Checked(file.number(), "lock", path));
  RETURN_IF_ERROR(Checked(TEMP_FAILURE_RETRY(flock(file.number(), LOCK_EX)), "lock", path));
  return file;
}

}  // namespace tabletop::security
