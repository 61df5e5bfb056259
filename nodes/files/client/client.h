#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/rpc/endpoint.h"
#include "nodes/files/client/reader.h"
#include "nodes/files/client/settings.h"
#include "nodes/files/client/types.h"
#include "nodes/files/client/writer.h"

namespace tabletop::files {

// A process's way to the file service. Share one, so that what is learned about chunkservers is shared too. It must
// outlive its writers and readers.
//
// Each call rides out changes of leader for `Settings::patience`, and then fails with UNAVAILABLE. Its outcome is then
// unknown. A request that the network repeats or delays never undoes a later one, even if a path is used again.
class Client {
 public:
  Client(rpc::Endpoint& endpoint, std::vector<std::string> masters, Location location, Settings settings);
  ~Client();

  // ALREADY_EXISTS if the path is taken; PERMISSION_DENIED if `writer` is barred.
  Task<absl::StatusOr<std::unique_ptr<Writer>>> Create(std::string path, WriterId writer,
                                                       Priority priority = Priority::kNormal);
  // NOT_FOUND if there is no such file; FAILED_PRECONDITION if it is not sealed.
  Task<absl::StatusOr<std::shared_ptr<Reader>>> Open(std::string path);
  // The files whose paths start with `prefix`, sorted. They come in pages, and not as of one instant: each file that
  // exists throughout the call is listed once, and one that is created or removed meanwhile may or may not be.
  Task<absl::StatusOr<std::vector<FileInfo>>> List(std::string prefix);
  // Open files too. Paths that name nothing are skipped.
  Task<absl::Status> Remove(std::vector<std::string> paths);

  // From now on `writer` gets no new file or chunk. It can still append to its open chunks, until they are sealed.
  Task<absl::Status> Bar(WriterId writer);
  // Makes the file final without its writer's help, and gives its size, which covers every append that was or ever will
  // be acknowledged. NOT_FOUND if there is no such file.
  Task<absl::StatusOr<ByteCount>> Seal(std::string path);

 private:
  std::unique_ptr<Channel> channel_;
};

}  // namespace tabletop::files
