#include "nodes/gateway/port.h"

#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <grpcpp/resource_quota.h>

#include <algorithm>
#include <utility>

#include "nodes/gateway/credentials.h"

namespace tabletop::gateway {
namespace {

// Past this gRPC cancels calls of its own choosing, so it lies well above what Intake and the Budgets let it hold.
constexpr ByteCount kTransportMemory = 2 * kGiB;
// For gRPC to close the sockets that have been cut.
constexpr Duration kCutPause = 10ms;
constexpr Duration kRequestLag = 5ms;
constexpr Duration kFarewellTime = 100ms;
constexpr int kMostCompletionsAtOnce = 64;

constexpr std::pair<const char*, int> kTransportOptions[] = {
    {GRPC_ARG_MINIMAL_STACK, 1},  // Call keeps the deadline and the limit on size.
    {GRPC_ARG_ENABLE_CHANNELZ, 0},
    {GRPC_ARG_MAX_CONCURRENT_STREAMS, 1000},
    {GRPC_ARG_HTTP2_BDP_PROBE, 0},  // Or the window would grow.
    {GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, Intake::kWindow},
    // Peers that have stalled or died are dropped, and those that check on the gateway are welcome to.
    {GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000},
    {GRPC_ARG_KEEPALIVE_TIME_MS, 60'000},
    {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 600'000},  // Long enough for a client that is stopped in a debugger.
    {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
    {GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0},
};

// gRPC would round any other deadline up to its next millisecond.
gpr_timespec DeadlineAfter(Duration wait) {
  return wait > 0s ? gpr_time_from_nanos(wait.count(), GPR_TIMESPAN) : gpr_inf_past(GPR_CLOCK_MONOTONIC);
}

absl::Status CannotListen(const std::string& address) {
  return absl::FailedPreconditionError(fmt::format(
      "cannot listen on {}: the port is in use, or that is no address of this machine; choose another", address));
}

}  // namespace

absl::StatusOr<std::shared_ptr<Port>> Port::Open(Env& env, const Options& options, OnCall on_call) {
  // Each library would write a line to standard error for every bad handshake or request.
  gpr_set_log_function([](gpr_log_func_args*) {});
  google::protobuf::SetLogHandler(nullptr);
  // Debian's Abseil looks for deadlocks by default, at a cost to every lock that gRPC takes.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);

  std::shared_ptr<Port> port(new Port(env, options, std::move(on_call)));
  RETURN_IF_ERROR(port->Listen());
  return port;
}

absl::Status Port::Listen() {
  ASSIGN_OR_RETURN(const auto credentials, MakeCredentials(options_.tls));
  grpc::ServerBuilder builder;
  if (options_.address.starts_with("unix:")) {
    builder.AddListeningPort(options_.address, credentials);
  } else {
    listener_ = Listener::Open(options_.address);
    if (listener_ == nullptr) return CannotListen(options_.address);
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials);
  }
  for (const auto& [name, value] : kTransportOptions) builder.AddChannelArgument(name, value);
  builder.SetMaxReceiveMessageSize(-1);
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(kTransportMemory));
  // gRPC puts no bound on what a compressed message may swell to, and Google's clients send none.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.RegisterAsyncGenericService(&service_);
  queue_ = builder.AddCompletionQueue();
  server_ = builder.BuildAndStart();
  if (server_ == nullptr) return CannotListen(options_.address);
  Expect();
  if (options_.poll != nullptr) {
    *options_.poll = [this](Duration patience) { Poll(patience); };
  } else {
    thread_ = std::thread(&Port::Run, this);
  }
  if (listener_ != nullptr) listener_->Start(std::bind_front(&Port::Adopt, this));
  return absl::OkStatus();
}

Port::~Port() {
  if (queue_ == nullptr) return;
  listener_.reset();
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    inbox_.clear();
  }
  if (options_.poll != nullptr) *options_.poll = nullptr;
  if (!thread_.joinable()) thread_ = std::thread(&Port::Run, this);  // Shutdown waits for every call to be let go.
  if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now() + kFarewellTime);
  queue_->Shutdown();
  thread_.join();
}

void Port::Post(std::function<void(Port&)> work) {
  options_.post([weak = weak_from_this(), work = std::move(work)] {
    if (const std::shared_ptr<Port> port = weak.lock()) work(*port);
  });
}

void Port::Adopt(int socket, std::string peer) {
  const size_t cut = connections_.Add(socket, std::move(peer));
  grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection{.fd = socket};
  acceptor_->HandleNewConnection(&connection);
  if (cut == 0) return;
  Post([cut](Port& port) { port.env_.Emit(ConnectionsCut{cut}); });
  std::this_thread::sleep_for(kCutPause);
}

void Port::Run() {
  while (Poll(1h)) continue;
}

// The loop is woken once for calls that came together, and once for a call and the request that is right behind it.
bool Port::Poll(Duration patience) {
  using Clock = Intake::Clock;
  patience = std::min<Duration>(patience, std::min(wake_by_, intake_.next_check()) - Clock::now());
  News news = News::kNone;
  for (int taken = 0; taken < kMostCompletionsAtOnce; ++taken) {
    const grpc_event event =
        grpc_completion_queue_next(queue_->cq(), DeadlineAfter(taken == 0 ? patience : 0s), nullptr);
    if (event.type == GRPC_QUEUE_SHUTDOWN) return false;
    if (event.type == GRPC_QUEUE_TIMEOUT) break;
    news = std::max(news, Take(Stream::Complete(event)));
  }

  const Clock::time_point now = Clock::now();
  if (now >= intake_.next_check()) {
    for (const RequestsRefused& refusal : intake_.Check()) Post([refusal](Port& port) { port.env_.Emit(refusal); });
  }
  if (news == News::kCanWait) wake_by_ = std::min(wake_by_, now + kRequestLag);
  if (news == News::kUrgent || now >= wake_by_) {
    wake_by_ = Clock::time_point::max();
    WakeLoop();
  }
  return true;
}

Port::News Port::Take(Stream::Completion done) {
  using enum Stream::Step;
  Stream& stream = *done.stream;
  if (done.step == kRead || done.step == kEnded) intake_.End(stream);
  if (done.step == kFinished || (done.step == kEnded && done.ok) || (done.step == kArrived && !done.ok) ||
      (done.step == kRead && stream.refused())) {
    return News::kNone;
  }

  // Once the port is closed its queue may be shut down, and nothing may be started on that.
  const std::scoped_lock lock(mutex_);
  if (closed_) return News::kNone;
  const News news = done.step == kArrived ? Receive(done.stream) : News::kUrgent;
  inbox_.push_back(std::move(done));
  return news;
}

Port::News Port::Receive(const std::shared_ptr<Stream>& stream) {
  Expect();
  stream->Attach(connections_);
  // With no token to check, its request can come in at once. Otherwise it may never be read, and only its end would
  // take it out of the intake.
  const bool guarded = options_.authenticate && !options_.is_open;
  if (guarded) {
    stream->Watch();
  } else if (stream->ReadAtOnce()) {
    return News::kUrgent;
  }
  if (stream->connection() != nullptr) intake_.Begin(stream);
  return guarded ? News::kUrgent : News::kCanWait;
}

void Port::WakeLoop() {
  if (const std::scoped_lock lock(mutex_); closed_ || std::exchange(drain_posted_, true)) return;
  Post(&Port::Drain);
}

void Port::Drain() {
  std::vector<Stream::Completion> completions;
  {
    const std::scoped_lock lock(mutex_);
    completions.swap(inbox_);
    drain_posted_ = false;
  }
  for (const Stream::Completion& done : completions) done.stream->Learn(done.step, done.ok);
  for (Stream::Completion& done : completions) {
    if (done.step == Stream::Step::kArrived) on_call_(std::move(done.stream));
  }
}

}  // namespace tabletop::gateway
