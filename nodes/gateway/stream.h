#pragma once

#include <absl/container/inlined_vector.h>
#include <grpc/byte_buffer.h>
#include <grpc/grpc.h>
#include <grpcpp/support/slice.h>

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
//
// Each completion that goes through the queue may wake a thread, which costs more than all else in a small call. So
// this uses gRPC's core, where a quick call needs only one: its arrival.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  enum class Step { kArrived, kRead, kWritten, kFinished, kEnded };

  struct Completion {
    std::shared_ptr<Stream> stream;
    Step step = Step::kArrived;
    bool ok = true;
  };

  // What the loop has heard of it. Only the loop may look.
  struct State {
    bool read = false;  // The request has come, or never will.
    bool writing = false;
    bool cancelled = false;
    Signal* changed = nullptr;
  };

  // Has the next call that arrives complete on `queue` as a new stream.
  static void Expect(grpc_server* server, grpc_completion_queue* queue);
  // What an event of that queue means. Only the thread that reads the queue may call it.
  static Completion Complete(const grpc_event& event);

  explicit Stream(grpc_completion_queue* queue);
  // A call that has not been finished ends as if its connection had broken.
  ~Stream();

  // "/google.bigtable.v2.Bigtable/ReadRows".
  std::string_view method() const;
  // Empty if there is none.
  std::string_view Header(std::string_view name) const;
  // What is left until the client's deadline, if it has one.
  std::optional<Duration> TimeLeft() const;

  // Finds its connection, which counts as busy from now on.
  void Attach(Connections& connections);
  // Null on a Unix socket.
  const Connection* connection() const { return connection_.get(); }

  State& state() { return state_; }
  void Learn(Step step, bool ok);

  // Lets the request in. Until then, flow control holds back all but its start. A second call does nothing.
  void Read();
  // The same before the loop has the stream. True if the request was here already, and no completion will follow.
  bool ReadAtOnce();
  // Once `read`. Nothing if the client sent none.
  std::optional<ByteCount> RequestSize() const;
  grpc::Slice TakeRequest();
  void DropRequest();

  // Asks for kEnded, without which a cancellation shows only when a write fails. A second call does nothing.
  void Watch();

  // These two must wait while it is `writing`.
  void Write(std::string message);
  void Finish(const absl::Status& status, std::optional<std::string> last_message);
  // Ends it at once, whatever is under way.
  void Abort(const absl::Status& status);
  // Aborts it, and sees that the loop never gets its request. Only the thread that reads the queue may use these two.
  void Refuse(const absl::Status& status);
  bool refused() const { return refused_; }

 private:
  using Batch = absl::InlinedVector<grpc_op, 4>;

  Completion& PendingFor(Step step) { return pending_[static_cast<size_t>(step)]; }
  Batch Sending(std::optional<std::string> message);
  grpc_op Receiving();
  grpc_op Watching();
  void Start(Step step, const Batch& batch);
  // True if it has completed already, in which case the queue hears nothing of it.
  bool StartQuietly(Step step, const Batch& batch);

  grpc_completion_queue* queue_;
  grpc_call* call_ = nullptr;
  grpc_call_details details_{};
  grpc_metadata_array headers_{};
  grpc_byte_buffer* request_ = nullptr;
  grpc_byte_buffer* response_ = nullptr;
  grpc_slice trailer_ = grpc_empty_slice();
  int cut_short_ = 0;

  std::array<Completion, 5> pending_;  // By step.
  std::shared_ptr<const Connection> connection_;
  bool reading_ = false;
  bool watching_ = false;
  bool answering_ = false;
  bool finished_ = false;
  bool refused_ = false;
  State state_;
};

}  // namespace tabletop::gateway
