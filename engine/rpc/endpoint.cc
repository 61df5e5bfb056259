#include "engine/rpc/endpoint.h"

#include <fmt/core.h>

#include "engine/runtime/seam.h"

namespace tabletop::rpc {
namespace {

struct Refusal {
  absl::StatusCode code = absl::StatusCode::kUnknown;
  std::string message;
  TT_FIELDS(code, message);
};

std::string FrameRefusal(const absl::Status& status) {
  return Frame(Refusal{status.code(), std::string(status.message())});
}

absl::Status TooLong(std::string_view what, ByteCount size) {
  return absl::OutOfRangeError(
      fmt::format("the {} takes {} bytes, and a message may take {}", what, size, FormatBytes(kMaxMessageSize)));
}

}  // namespace

UntypedCall::UntypedCall(Endpoint& endpoint, Address to, MethodId method, std::string frame, Duration timeout)
    : endpoint_(endpoint),
      id_(endpoint.last_call_ = endpoint.last_call_.Next()),
      answered_(endpoint.env_, nullptr, endpoint.env_.Now() + timeout) {
  if (frame.size() > kMaxMessageSize) {
    reply_ = FrameRefusal(TooLong("request", frame.size()));
    failed_ = true;
    return;
  }
  endpoint_.calls_.emplace(id_, this);
  endpoint_.Send(to, {.kind = Header::Kind::kRequest, .method = method, .call = id_}, std::move(frame));
}

UntypedCall::~UntypedCall() {
  if (reply_.empty()) endpoint_.calls_.erase(id_);
}

absl::Status UntypedCall::Outcome() const {
  if (reply_.empty()) return absl::DeadlineExceededError("no reply in time");
  if (!failed_) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Refusal refusal, Decode<Refusal>(BodyOf(reply_)));
  if (refusal.code == absl::StatusCode::kOk) return absl::InternalError("an error reply without an error");
  return {refusal.code, refusal.message};
}

Endpoint::Endpoint(Env& env, ClusterId cluster) : env_(env), cluster_(cluster), last_call_{env.random().Next()} {
  env_.SetReceiver([this](Address from, std::string frame) { Receive(from, std::move(frame)); });
}

Endpoint::~Endpoint() { env_.SetReceiver(nullptr); }

void Endpoint::Send(Address to, const Header& header, std::string frame) {
  WriteHeader(frame, header, cluster_);
  env_.Send(to, std::move(frame));
}

void Endpoint::Answer(const Caller& caller, std::string frame) {
  if (frame.size() > kMaxMessageSize) return Refuse(caller, TooLong("reply", frame.size()));
  Send(caller.address, {Header::Kind::kReply, caller.request.method, caller.request.call}, std::move(frame));
}

void Endpoint::Refuse(const Caller& caller, const absl::Status& status) {
  if (caller.request.kind != Header::Kind::kRequest) return;
  Send(caller.address, {Header::Kind::kError, caller.request.method, caller.request.call}, FrameRefusal(status));
}

void Endpoint::Receive(Address from, std::string frame) {
  const std::optional<Header> header = ReadHeader(frame, cluster_);
  if (!header) return Probe<"rpc.bad-checksum">(env_);

  if (header->kind == Header::Kind::kReply || header->kind == Header::Kind::kError) {
    const auto found = calls_.find(header->call);
    if (found == calls_.end()) return;
    UntypedCall& call = *found->second;
    calls_.erase(found);
    call.reply_ = std::move(frame);
    call.failed_ = header->kind == Header::Kind::kError;
    call.answered_.Wake();
  } else if (const auto handler = handlers_.find(header->method); handler != handlers_.end()) {
    handler->second({from, *header}, BodyOf(frame));
  } else {
    Refuse({from, *header}, absl::UnavailableError("that request is not being served here"));
  }
}

}  // namespace tabletop::rpc
