#include "nodes/gateway/port.h"

#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <utility>

#include "nodes/gateway/credentials.h"

namespace tabletop::gateway {
namespace {

// For requests that are still arriving, or waiting their turn. Past it, gRPC cancels calls.
constexpr ByteCount kTransportMemory = 768 * kMiB;
constexpr Duration kRequestLag = 5ms;
constexpr Duration kFarewellTime = 100ms;

constexpr std::pair<const char*, int> kTransportOptions[] = {
    {GRPC_ARG_ALLOW_REUSEPORT, 0},  // Or a second gateway would silently take half the connections.
    {GRPC_ARG_MINIMAL_STACK, 1},    // Call keeps the deadline and the limit on size.
    {GRPC_ARG_ENABLE_CHANNELZ, 0},
    {GRPC_ARG_MAX_CONCURRENT_STREAMS, 1000},
    // A fixed window, which is all that a caller can send before it is admitted.
    {GRPC_ARG_HTTP2_BDP_PROBE, 0},
    {GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 256 * kKiB},
    // Peers that have stalled or died are dropped, and those that check on the gateway are welcome to.
    {GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000},
    {GRPC_ARG_KEEPALIVE_TIME_MS, 60'000},
    {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 600'000},  // Long enough for a client that is stopped in a debugger.
    {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
    {GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0},
};

}  // namespace

absl::StatusOr<std::shared_ptr<Port>> Port::Open(const Options& options, OnCall on_call) {
  // Each library would write a line to standard error for every bad handshake or request.
  gpr_set_log_function([](gpr_log_func_args*) {});
  google::protobuf::SetLogHandler(nullptr);
  // Debian's Abseil looks for deadlocks by default, at a cost to every lock that gRPC takes.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);

  std::shared_ptr<Port> port(new Port(options, std::move(on_call)));
  RETURN_IF_ERROR(port->Listen());
  return port;
}

absl::Status Port::Listen() {
  ASSIGN_OR_RETURN(const auto credentials, MakeCredentials(options_.tls));
  grpc::ServerBuilder builder;
  builder.AddListeningPort(options_.address, credentials, &number_);
  for (const auto& [name, value] : kTransportOptions) builder.AddChannelArgument(name, value);
  builder.SetMaxReceiveMessageSize(-1);
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(kTransportMemory));
  // gRPC puts no bound on what a compressed message may swell to, and Google's clients send none.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.RegisterAsyncGenericService(&service_);
  queue_ = builder.AddCompletionQueue();
  server_ = builder.BuildAndStart();
  thread_ = std::thread(&Port::Poll, this);
  if (server_ == nullptr) {
    return absl::FailedPreconditionError(
        fmt::format("cannot listen on {}: the port is in use, or that is no address of this machine; choose another",
                    options_.address));
  }
  Stream::Expect(service_, *queue_);
  return absl::OkStatus();
}

Port::~Port() {
  if (queue_ == nullptr) return;
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    inbox_.clear();
  }
  if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now() + kFarewellTime);
  queue_->Shutdown();
  thread_.join();
}

// A new call's request is nearly always right behind it, so the loop is woken once for both.
void Port::Poll() {
  using Clock = std::chrono::system_clock;
  for (Clock::time_point wake_by = Clock::time_point::max();;) {
    void* tag = nullptr;
    bool ok = false;
    const auto outcome = queue_->AsyncNext(&tag, &ok, wake_by);
    if (outcome == grpc::CompletionQueue::SHUTDOWN) return;
    const News news = outcome == grpc::CompletionQueue::TIMEOUT ? News::kUrgent : Take(Stream::Complete(tag, ok));
    if (news == News::kNone) continue;
    if (news == News::kCanWait) {
      const Clock::time_point now = Clock::now();
      wake_by = std::min(wake_by, now + kRequestLag);
      if (now < wake_by) continue;
    }
    wake_by = Clock::time_point::max();
    WakeLoop();
  }
}

Port::News Port::Take(Stream::Completion done) {
  using enum Stream::Step;
  if (done.step == kFinished || (done.step == kEnded && done.ok) || (done.step == kArrived && !done.ok))
    return News::kNone;
  if (done.step == kArrived) Stream::Expect(service_, *queue_);
  // With no token to check, its request can come in at once.
  const bool admitted = done.step == kArrived && !options_.authenticate;
  if (admitted) done.stream->Read();
  const std::scoped_lock lock(mutex_);
  if (!closed_) inbox_.push_back(std::move(done));
  return admitted ? News::kCanWait : News::kUrgent;
}

void Port::WakeLoop() {
  if (const std::scoped_lock lock(mutex_); closed_ || std::exchange(drain_posted_, true)) return;
  options_.post([weak = weak_from_this()] {
    if (const std::shared_ptr<Port> port = weak.lock()) port->Drain();
  });
}

void Port::Drain() {
  std::vector<Stream::Completion> completions;
  {
    const std::scoped_lock lock(mutex_);
    completions.swap(inbox_);
    drain_posted_ = false;
  }
  for (const Stream::Completion& done : completions) done.stream->Learn(done.step);
  for (Stream::Completion& done : completions) {
    if (done.step == Stream::Step::kArrived) on_call_(std::move(done.stream));
  }
}

}  // namespace tabletop::gateway
