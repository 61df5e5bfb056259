#pragma once

#include <grpcpp/generic/async_generic_service.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/runtime/signal.h"
#include "nodes/gateway/connections.h"

namespace tabletop::gateway {

// gRPC's side of one call: a request in, and messages and a status out. Each operation returns at once, and keeps the
// stream alive until gRPC has completed it.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  enum class Step { kArrived, kRead, kWritten, kFinished, kEnded };

  struct Completion {
    std::shared_ptr<Stream> stream;
    Step step = Step::kArrived;
    bool ok = false;
  };

  // What the loop has heard of it. Only the loop may look.
  struct State {
    bool read = false;  // The request has come, or never will.
    bool writing = false;
    bool cancelled = false;
    Signal* changed = nullptr;
  };

  // Has the next call that arrives complete on `queue` as a new stream.
  static void Expect(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue);
  // What an event of that queue means. Only the thread that reads the queue may call it.
  static Completion Complete(void* tag, bool ok);

  // "/google.bigtable.v2.Bigtable/ReadRows".
  const std::string& method() const { return context_.method(); }
  // Empty if there is none.
  std::string_view Header(const char* name) const;
  // What is left until the client's deadline, if it has one.
  std::optional<Duration> TimeLeft() const;

  // Finds its connection, which counts as busy from now on.
  void Attach(Connections& connections) { connection_ = connections.Use(context_.peer()); }
  // Null on a Unix socket.
  const Connection* connection() const { return connection_.get(); }

  State& state() { return state_; }
  void Learn(Step step);

  // Lets the request in. Until then, flow control holds back all but its start. A second call does nothing.
  void Read();
  // Once `read`; not Valid() if the client sent none.
  grpc::ByteBuffer& request() { return request_; }

  // These two must wait while it is `writing`.
  void Write(std::string message);
  void Finish(const absl::Status& status, std::optional<std::string> last_message);
  // Ends it at once, whatever is under way.
  void Abort(const absl::Status& status);
  // Aborts it, and sees that the loop never gets its request. Only the thread that reads the queue may use these three.
  void Refuse(const absl::Status& status);
  bool refused() const { return refused_; }
  // Its end can come out of the queue before its arrival does.
  bool ended() const { return pending_[static_cast<size_t>(Step::kEnded)].stream == nullptr; }

 private:
  void* Tag(Step step);

  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter wire_{&context_};
  grpc::ByteBuffer request_;
  std::array<Completion, 5> pending_;  // By step.
  std::shared_ptr<const Connection> connection_;
  bool reading_ = false;
  bool refused_ = false;
  State state_;
};

}  // namespace tabletop::gateway
