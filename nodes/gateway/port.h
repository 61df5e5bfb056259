#pragma once

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "nodes/gateway/gateway.h"
#include "nodes/gateway/intake.h"
#include "nodes/gateway/listener.h"
#include "nodes/gateway/stream.h"

namespace tabletop::gateway {

// The gRPC server, and the one thread that runs it, unless Options::poll leaves that to the loop's. It knows no method,
// and hands every call to the loop. The loop writes answers itself, so a small call crosses between threads once.
class Port : public std::enable_shared_from_this<Port> {
 public:
  using OnCall = std::function<void(std::shared_ptr<Stream>)>;

  // `options` must outlive it. `on_call` runs on the loop.
  static absl::StatusOr<std::shared_ptr<Port>> Open(Env& env, const Options& options, OnCall on_call);
  // Closes every connection. The loop must first have let go of its streams.
  ~Port();

  uint16_t number() const { return listener_ != nullptr ? listener_->port() : 0; }

 private:
  enum class News { kNone, kCanWait, kUrgent };

  Port(Env& env, const Options& options, OnCall on_call) : env_(env), options_(options), on_call_(std::move(on_call)) {}

  absl::Status Listen();
  // On any thread. `work` runs on the loop, unless the port closes first.
  void Post(std::function<void(Port&)> work);
  // On the listener's threads.
  void Adopt(int socket, std::string peer);
  // On the port's thread.
  void Run();
  // Takes what gRPC has completed, and waits about `patience` for the first. False once the queue is shut down.
  bool Poll(Duration patience);
  News Take(Stream::Completion done);
  News Receive(const std::shared_ptr<Stream>& stream);
  void Expect() { Stream::Expect(server_->c_server(), queue_->cq()); }
  void WakeLoop();
  // On the loop.
  void Drain();

  Env& env_;
  const Options& options_;
  OnCall on_call_;
  Connections connections_;
  Intake intake_;
  Intake::Clock::time_point wake_by_ = Intake::Clock::time_point::max();
  grpc::AsyncGenericService service_;  // Or gRPC would decline every call itself.
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<Listener> listener_;  // Null for a Unix socket, which gRPC listens on itself.
  std::thread thread_;

  std::mutex mutex_;
  std::vector<Stream::Completion> inbox_;
  bool drain_posted_ = false;
  bool closed_ = false;
};

}  // namespace tabletop::gateway
