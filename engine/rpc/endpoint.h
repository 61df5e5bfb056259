// Typed calls between processes. A request is a struct that names itself and its reply:
//
//   struct Ping {
//     static constexpr std::string_view kName = "demo.Ping";
//     using Reply = Empty;
//     TT_FIELDS();
//   };
//
// Nothing is retried here. The network may repeat a request, so every handler must be safe to run twice.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "engine/rpc/frame.h"
#include "engine/runtime/env.h"

namespace tabletop::rpc {

class Endpoint;

// A request that has been sent. Destroying it stops waiting; it does not recall the request.
class UntypedCall {
 public:
  UntypedCall(Endpoint& endpoint, Address to, MethodId method, std::string frame, Duration timeout);
  UntypedCall(const UntypedCall&) = delete;
  ~UntypedCall();

  bool answered() const { return !reply_.empty(); }
  // For a caller with more to wait for: ends at the answer, at the signal's next notice or at `limit`, which takes the
  // place of the call's own time-out. It must not have been answered yet.
  Wait& Or(Signal& signal, Time limit) {
    std::destroy_at(&answered_);
    return *new (&answered_) Wait(signal.Next(limit));
  }

  bool await_ready() const { return answered(); }
  void await_suspend(std::coroutine_handle<> coroutine) { answered_.await_suspend(coroutine); }

 protected:
  // OK if `reply_` holds an answer rather than an error.
  absl::Status Outcome() const;

  std::string reply_;

 private:
  friend class Endpoint;

  void NoteEnd(absl::StatusCode outcome) const;

  Endpoint& endpoint_;
  CallId id_;
  MethodId method_;
  Time sent_;
  bool failed_ = false;
  Wait answered_;
};

template <typename Reply>
class [[nodiscard]] PendingCall : public UntypedCall {
 public:
  using UntypedCall::UntypedCall;

  // DEADLINE_EXCEEDED if it has not been answered.
  absl::StatusOr<Reply> Result() const {
    RETURN_IF_ERROR(Outcome());
    return Decode<Reply>(BodyOf(reply_));
  }
  absl::StatusOr<Reply> await_resume() const { return Result(); }
};

// A process's one door to the network, shared by all the clients and services in it, which it must outlive.
class Endpoint {
 public:
  Endpoint(Env& env, ClusterId cluster);
  Endpoint(const Endpoint&) = delete;
  ~Endpoint();

  Env& env() const { return env_; }
  ClusterId cluster() const { return cluster_; }

  // Sends now; await the result at once or after other work. DEADLINE_EXCEEDED means *unknown*: the request may have
  // taken effect, or may yet. OUT_OF_RANGE if it, or its reply, is longer than kMaxMessageSize.
  template <typename Request>
  PendingCall<typename Request::Reply> Call(Address to, const Request& request, Duration timeout) {
    return {*this, to, kMethodOf<Request>, Frame(request), timeout};
  }

  // Sends a message that has no reply.
  template <typename Message>
  void Tell(Address to, const Message& message) {
    Send(to, {.kind = Header::Kind::kOneWay, .method = kMethodOf<Message>}, Frame(message));
  }

 private:
  friend class UntypedCall;
  friend class Service;

  struct Caller {
    Address address;
    Header request;
    Time arrived;  // Set only if there is a CallMeter.
  };
  using Handler = std::function<void(const Caller&, std::string_view body)>;

  void Send(Address to, const Header& header, std::string frame);
  void Answer(const Caller& caller, std::string frame);
  void Refuse(const Caller& caller, const absl::Status& status);
  void Receive(Address from, std::string frame);
  void NoteEnd(const Caller& caller, absl::StatusCode outcome);

  Env& env_;
  ClusterId cluster_;
  CallId last_call_;  // Starts at random, so that a reply to an earlier run of this process matches nothing.
  absl::flat_hash_map<CallId, UntypedCall*> calls_;
  absl::flat_hash_map<MethodId, Handler> handlers_;
};

}  // namespace tabletop::rpc
