#include "nodes/gateway/stream.h"

#include <grpc/grpc.h>

#include <utility>

#include "engine/runtime/check.h"

namespace tabletop::gateway {
namespace {

// A status travels in the trailers, which clients limit to 8 KiB, and escaping may triple it.
constexpr size_t kLongestStatusMessage = 2000;

std::string TrailerFor(const absl::Status& status) {
  return std::string(MessageOf(status).substr(0, kLongestStatusMessage));
}

grpc::ByteBuffer HandOver(std::string message) {
  auto* owned = new std::string(std::move(message));
  const auto release = [](void* bytes) { delete static_cast<std::string*>(bytes); };
  const grpc::Slice slice(owned->data(), owned->size(), release, owned);
  return {&slice, 1};
}

}  // namespace

void Stream::Expect(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue) {
  const auto stream = std::make_shared<Stream>();
  stream->context_.AsyncNotifyWhenDone(stream->Tag(Step::kEnded));
  service.RequestCall(&stream->context_, &stream->wire_, &queue, &queue, stream->Tag(Step::kArrived));
}

void* Stream::Tag(Step step) { return &(pending_[static_cast<size_t>(step)] = {shared_from_this(), step}); }

Stream::Completion Stream::Complete(void* tag, bool ok) {
  Completion done = std::move(*static_cast<Completion*>(tag));
  Stream& stream = *done.stream;
  done.ok = done.step == Step::kEnded ? !stream.context_.IsCancelled() : ok;
  // A call that never began never ends.
  if (done.step == Step::kArrived && !ok) stream.pending_[static_cast<size_t>(Step::kEnded)] = {};
  return done;
}

std::string_view Stream::Header(const char* name) const {
  const auto& headers = context_.client_metadata();
  const auto found = headers.find(name);
  return found == headers.end() ? "" : std::string_view(found->second.data(), found->second.size());
}

std::optional<Duration> Stream::TimeLeft() const {
  const auto left = context_.deadline() - std::chrono::system_clock::now();
  return left < kForever ? std::optional(left) : std::nullopt;
}

void Stream::Learn(Step step) {
  if (step == Step::kRead) state_.read = true;
  if (step == Step::kWritten) state_.writing = false;
  if (step == Step::kEnded) state_.cancelled = true;
  if (state_.changed != nullptr) state_.changed->NotifyAll();
}

void Stream::Read() {
  if (!std::exchange(reading_, true)) wire_.Read(&request_, Tag(Step::kRead));
}

void Stream::Write(std::string message) {
  TT_CHECK(!std::exchange(state_.writing, true));
  wire_.Write(HandOver(std::move(message)), Tag(Step::kWritten));
}

void Stream::Finish(const absl::Status& status, std::optional<std::string> last_message) {
  TT_CHECK(!state_.writing);
  if (status.ok() && last_message) {
    wire_.WriteAndFinish(HandOver(*std::move(last_message)), {}, grpc::Status(), Tag(Step::kFinished));
  } else {
    wire_.Finish({static_cast<grpc::StatusCode>(status.code()), TrailerFor(status)}, Tag(Step::kFinished));
  }
}

void Stream::Abort(const absl::Status& status) {
  grpc_call_cancel_with_status(context_.c_call(), static_cast<grpc_status_code>(status.code()),
                               TrailerFor(status).c_str(), nullptr);
}

void Stream::Refuse(const absl::Status& status) {
  refused_ = true;
  Abort(status);
}

}  // namespace tabletop::gateway
