#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/rpc/endpoint.h"
#include "nodes/files/client/appender.h"
#include "nodes/files/client/reader.h"
#include "nodes/files/client/record_reader.h"
#include "nodes/files/client/settings.h"
#include "nodes/files/client/types.h"
#include "nodes/files/client/writer.h"

namespace tabletop::files {

// A process's way to the file service. Share one, so that what is learned about chunkservers is shared too. It must
// outlive its writers, appenders and readers, each of which follows its file through renames.
//
// Each call rides out changes of leader for `Settings::patience`, and then fails with UNAVAILABLE. Its outcome is then
// unknown: it may have taken effect, or may yet. After any other error a call has had no effect, unless it says
// otherwise. However the network repeats or delays a call, it takes effect at most once.
//
// There are no directories. The *tree* at "a" or "a/" is the file "a", if any, and every file whose path starts with
// "a/". A call on a tree is atomic, and gives how many files it touched. It fails with NOT_FOUND if the tree is empty,
// and with OUT_OF_RANGE if it has more than kMaxTreeSize files.
class Client {
 public:
  Client(rpc::Endpoint& endpoint, const std::vector<std::string>& masters, Location location, Settings settings);
  ~Client();

  // ALREADY_EXISTS if the path is taken; PERMISSION_DENIED if `writer` is barred. `replicas` is 1 to kMaxCopies.
  Task<absl::StatusOr<std::unique_ptr<Writer>>> Create(std::string path, WriterId writer,
                                                       Priority priority = Priority::kNormal,
                                                       size_t replicas = kCopies);
  // NOT_FOUND if there is no such file; FAILED_PRECONDITION if it is not sealed.
  Task<absl::StatusOr<std::shared_ptr<Reader>>> Open(std::string path);

  // An empty file of records. ALREADY_EXISTS if the path is taken.
  Task<absl::Status> CreateRecords(std::string path, size_t replicas = kCopies);
  // Both give NOT_FOUND if there is no such file, and FAILED_PRECONDITION if it is not a file of records.
  Task<absl::StatusOr<std::unique_ptr<Appender>>> AppendTo(std::string path);
  Task<absl::StatusOr<std::unique_ptr<RecordReader>>> OpenRecords(std::string path);

  // The files whose paths start with `prefix`, sorted. They come in pages, and not as of one instant: each file that
  // keeps its path throughout the call is listed once, and any other may or may not be.
  Task<absl::StatusOr<std::vector<FileInfo>>> List(std::string prefix);

  // Moves a tree. ALREADY_EXISTS unless the tree at `to` is empty; INVALID_ARGUMENT if it lies within `from`.
  Task<absl::StatusOr<size_t>> Rename(std::string from, std::string to);
  // Copies a tree as of one instant, by sharing its chunks. ALREADY_EXISTS unless the tree at `to` is empty. Writers
  // and appenders pause, and then go on in the originals. The copy of an open file of bytes is sealed, and may end
  // with any prefix of an append that was under way. The copy of an open file of records is open.
  Task<absl::StatusOr<size_t>> Snapshot(std::string from, std::string to);
  // Of every file in a tree. Repair then adds or trims replicas.
  Task<absl::StatusOr<size_t>> SetReplicas(std::string path, size_t replicas);

  // Moves a tree to the trash, for at least `Settings::trash_period`. Its readers go on. Its writers and appenders are
  // refused once they need the master, and what they were acknowledged until then is kept with the file.
  Task<absl::StatusOr<size_t>> Delete(std::string path);
  // Brings back the files of a tree that the latest Delete to touch it took. ALREADY_EXISTS if any path is taken.
  Task<absl::StatusOr<size_t>> Undelete(std::string path);
  // As List. Files that were deleted from one path come oldest first.
  Task<absl::StatusOr<std::vector<FileInfo>>> ListTrash(std::string prefix);
  // Frees at once all that the trash holds of a tree, however large.
  Task<absl::StatusOr<size_t>> Purge(std::string path);
  // Frees single files at once, open ones too, with no stay in the trash. Paths that name nothing are skipped.
  Task<absl::Status> Remove(std::vector<std::string> paths);

  // From now on `writer` gets no new file or chunk. It can still append to its open chunks, until they are sealed.
  Task<absl::Status> Bar(WriterId writer);
  // Makes a file of either kind final without its writers' help, and gives its size, which covers every append that was
  // or ever will be acknowledged. NOT_FOUND if there is no such file. After DATA_LOSS its writers are refused even so.
  Task<absl::StatusOr<ByteCount>> Seal(std::string path);

  // Whether the latest attempt to store bytes, by any of this client's writers, met full disks.
  bool short_of_room() const;

 private:
  friend class Operator;
  friend class Shadow;

  std::unique_ptr<Channel> channel_;
};

}  // namespace tabletop::files
