#include "nodes/gateway/call.h"

#include <fmt/core.h>

#include <algorithm>

#include "nodes/gateway/census.h"
#include "nodes/gateway/statuses.h"

namespace tabletop::gateway {
namespace {

constexpr ByteCount kMaxRequestSize = 256 * kMiB;
// Messages up to this size are not worth accounting for.
constexpr ByteCount kSmallMessage = 16 * kKiB;
// About what each field of a request takes once it is parsed, besides its bytes.
constexpr ByteCount kParsedFieldSize = 32;
// Most calls are over by then, and so never pay to be told of a cancellation.
constexpr Duration kUnwatchedTime = 50ms;

}  // namespace

Call::Call(Env& env, std::shared_ptr<Stream> stream, Budgets& budgets)
    : env_(env), stream_(std::move(stream)), budgets_(budgets) {
  stream_->state().changed = &changed_;
  if (const std::optional<Duration> left = stream_->TimeLeft()) deadline_ = arrival_ + *left;
}

Time Call::Deadline(Duration patience) const {
  if (deadline_ == kNever) return env_.Now() + patience;
  return deadline_ - std::clamp<Duration>((deadline_ - arrival_) / 50, 0s, 100ms);
}

Task<absl::Status> Call::Receive(google::protobuf::Message& request) {
  stream_->Read();
  if (!stream_->state().read) CO_RETURN_IF_ERROR(co_await AwaitClient(stream_->state().read, true, 0));
  if (!stream_->RequestSize()) co_return absl::InvalidArgumentError("the call has no request");
  const ByteCount size = *stream_->RequestSize();
  if (size > kMaxRequestSize) {
    stream_->DropRequest();
    co_return absl::ResourceExhaustedError(
        fmt::format("the request has {} bytes; the limit is {}", size, FormatBytes(kMaxRequestSize)));
  }
  if (size > kSmallMessage) CO_RETURN_IF_ERROR(co_await AwaitTurn(size));

  const grpc::Slice whole = stream_->TakeRequest();
  const std::string_view bytes(reinterpret_cast<const char*>(whole.begin()), whole.size());
  if (size > kSmallMessage) {
    CO_ASSIGN_OR_RETURN(const size_t fields, CountFields(bytes, *request.GetDescriptor()));
    share_.Resize(size + fields * kParsedFieldSize);
  }
  if (request.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) co_return absl::OkStatus();
  co_return Malformed(*request.GetDescriptor());
}

Task<absl::Status> Call::Send(std::string message, ByteCount backlog) {
  CO_RETURN_IF_ERROR(co_await AwaitClient(stream_->state().writing, false, being_written_ + message.size() + backlog));
  being_written_ = message.size();
  stream_->Write(std::move(message));
  co_return absl::OkStatus();
}

Task<absl::Status> Call::Finish(absl::Status status) {
  status = ForClient(std::move(status), unrepeatable_);
  if (status.ok() && last_message_ && last_message_->size() > kSmallMessage) {
    status = co_await Send(*std::exchange(last_message_, std::nullopt));
  }
  if (stream_->state().writing) status.Update(co_await AwaitClient(stream_->state().writing, false, being_written_));
  stream_->state().writing ? stream_->Abort(status) : stream_->Finish(status, std::move(last_message_));
  co_return status;
}

void Call::Abort(std::string_view reason) {
  aborted_ = true;
  stream_->Abort(unrepeatable_ ? absl::UnknownError(fmt::format("outcome unknown: {}", reason))
                               : absl::UnavailableError(std::string(reason)));
  stream_->Watch();
}

Task<> Call::Cancellation() {
  for (Time watch_at = arrival_ + kUnwatchedTime; !stream_->state().cancelled;) {
    if (co_await changed_.Next(watch_at)) continue;
    stream_->Watch();
    watch_at = kNever;
  }
}

Task<absl::Status> Call::AwaitTurn(ByteCount size) {
  if (share_.HasRoom()) co_return absl::OkStatus();
  if (!budgets_.queued_requests.Fits(size)) {
    stream_->DropRequest();
    co_return absl::UnavailableError("the gateway has as many large requests as it can hold; send less at a time");
  }
  Allowance::Share place(budgets_.queued_requests);
  place.Resize(size);
  co_await share_.AwaitRoom();
  co_return absl::OkStatus();
}

Task<absl::Status> Call::AwaitClient(const bool& flag, bool wanted, ByteCount held) {
  const auto evict = [this] { Abort("the client has stalled, and the gateway needs the memory"); };
  const Stalls::Stall stall(budgets_.stalls, share_.bytes() + held, evict);
  while (flag != wanted) {
    if (!co_await changed_.Next(deadline_)) co_return absl::DeadlineExceededError("the client was too slow");
  }
  // A request may come in just as its client is told that it is safe to send again.
  co_return aborted_ ? absl::CancelledError() : absl::OkStatus();
}

}  // namespace tabletop::gateway
