#pragma once

#include <grpcpp/server.h>

#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "nodes/gateway/gateway.h"
#include "nodes/gateway/stream.h"

namespace tabletop::gateway {

// The gRPC server, and the one thread that runs it. It knows no method, and hands every call to the loop. The loop
// writes answers itself, so a small call crosses between threads once.
class Port : public std::enable_shared_from_this<Port> {
 public:
  using OnCall = std::function<void(std::shared_ptr<Stream>)>;

  // `options` must outlive it. `on_call` runs on the loop.
  static absl::StatusOr<std::shared_ptr<Port>> Open(const Options& options, OnCall on_call);
  // Closes every connection. The loop must first have let go of its streams.
  ~Port();

  uint16_t number() const { return static_cast<uint16_t>(number_); }

 private:
  enum class News { kNone, kCanWait, kUrgent };

  Port(const Options& options, OnCall on_call) : options_(options), on_call_(std::move(on_call)) {}

  absl::Status Listen();
  // On the port's thread.
  void Poll();
  News Take(Stream::Completion done);
  void WakeLoop();
  // On the loop.
  void Drain();

  const Options& options_;
  OnCall on_call_;
  int number_ = 0;
  grpc::AsyncGenericService service_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::thread thread_;

  std::mutex mutex_;
  std::vector<Stream::Completion> inbox_;
  bool drain_posted_ = false;
  bool closed_ = false;
};

}  // namespace tabletop::gateway
