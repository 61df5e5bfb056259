#pragma once

#include <absl/container/flat_hash_map.h>
#include <sys/types.h>

#include <memory>
#include <mutex>
#include <string>

#include "engine/runtime/units.h"

namespace tabletop::gateway {

// A socket that gRPC owns, and closes without a word.
class Connection {
 public:
  Connection(int socket, std::string peer);

  const std::string& peer() const { return peer_; }
  bool IsOpen() const;
  // These two mean something only while it is open.
  ByteCount BytesReceived() const;
  Duration Silence() const;

  void Cut() const;

 private:
  int socket_;
  ino_t identity_;  // Tells it from a later holder of the same descriptor.
  std::string peer_;
};

// A port's connections, which it keeps few enough to leave the process descriptors and memory. Any thread may use it.
class Connections {
 public:
  Connections();

  // Gives how many others it has cut to make room.
  size_t Add(int socket, std::string peer);
  // For a call whose peer gRPC names so; the connection is busy while the result lives. Null for a Unix socket.
  std::shared_ptr<const Connection> Use(const std::string& uri);

 private:
  struct Entry {
    std::shared_ptr<const Connection> connection;
    bool used = false;
  };

  size_t MakeRoom();

  size_t limit_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, Entry> entries_;  // By peer.
};

}  // namespace tabletop::gateway
