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
      method_(method),
      sent_(endpoint.env_.Now()),
      answered_(endpoint.env_, nullptr, sent_ + timeout) {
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
  if (reply_.empty()) {
    NoteEnd(absl::StatusCode::kDeadlineExceeded);
    return absl::DeadlineExceededError("no reply in time");
  }
  if (!failed_) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Refusal refusal, Decode<Refusal>(BodyOf(reply_)));
  if (refusal.code == absl::StatusCode::kOk) return absl::InternalError("an error reply without an error");
  return {refusal.code, refusal.message};
}

void UntypedCall::NoteEnd(absl::StatusCode outcome) const {
  Env& env = endpoint_.env_;
  if (CallMeter* meter = env.call_meter()) meter->Note(CallMeter::Side::kCaller, method_, outcome, env.Now() - sent_);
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
  NoteEnd(caller, absl::StatusCode::kOk);
  Send(caller.address, {Header::Kind::kReply, caller.request.method, caller.request.call}, std::move(frame));
}

void Endpoint::Refuse(const Caller& caller, const absl::Status& status) {
  if (caller.request.kind != Header::Kind::kRequest) return;
  NoteEnd(caller, status.code());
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
    if (env_.call_meter() != nullptr) call.NoteEnd(call.Outcome().code());
    return call.answered_.Wake();
  }

  const Caller caller{from, *header, env_.call_meter() != nullptr ? env_.Now() : Time()};
  if (const auto handler = handlers_.find(header->method); handler != handlers_.end()) {
    handler->second(caller, BodyOf(frame));
  } else {
    Refuse(caller, absl::UnavailableError("that request is not being served here"));
  }
}

void Endpoint::NoteEnd(const Caller& caller, absl::StatusCode outcome) {
  if (CallMeter* meter = env_.call_meter()) {
    meter->Note(CallMeter::Side::kServer, caller.request.method, outcome, env_.Now() - caller.arrived);
  }
}

}  // namespace tabletop::rpc
