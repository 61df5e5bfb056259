#pragma once

#include <google/protobuf/message.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/runtime/env.h"
#include "nodes/gateway/budgets.h"
#include "nodes/gateway/stream.h"

namespace tabletop::gateway {

// One call of a client, for the coroutine that answers it.
class Call {
 public:
  Call(Env& env, std::shared_ptr<Stream> stream, Budgets& budgets);
  ~Call() { stream_->state().changed = nullptr; }

  std::string_view method() const { return stream_->method(); }
  std::string_view Header(std::string_view name) const { return stream_->Header(name); }
  Time arrival() const { return arrival_; }
  Budgets& budgets() const { return budgets_; }
  // For the cluster's part: a little short of the client's own, so that it hears what the obstacle was. If it has
  // none, `patience` from now.
  Time Deadline(Duration patience = 1min) const;

  // Waits for the request, and for room to parse it.
  Task<absl::Status> Receive(google::protobuf::Message& request);
  // Waits until the client has made room for the message before this one. The caller has `backlog` more bytes ready.
  Task<absl::Status> Send(std::string message, ByteCount backlog = 0);
  // The last message, which goes out with the status if that is OK.
  void Reply(std::string message) { last_message_ = std::move(message); }
  // Gives the status that the client gets.
  Task<absl::Status> Finish(absl::Status status);

  // From now on a second try might do the work twice, so the call ends in no status that clients try again after.
  void MarkUnrepeatable() { unrepeatable_ = true; }
  // Ends it at once, for a reason that is the gateway's.
  void Abort(std::string_view reason);
  // Ends when the call has been aborted, or its client has cancelled it or gone.
  Task<> Cancellation();

 private:
  // UNAVAILABLE if too many are waiting already.
  Task<absl::Status> AwaitTurn(ByteCount size);
  // Waits for the client to bring `flag` to `wanted`, until its deadline. The call has `held` bytes besides its
  // request.
  Task<absl::Status> AwaitClient(const bool& flag, bool wanted, ByteCount held);

  Env& env_;
  std::shared_ptr<Stream> stream_;
  Budgets& budgets_;
  Allowance::Share share_{budgets_.served_requests};
  Signal changed_{env_};
  Time arrival_ = env_.Now();
  Time deadline_ = kNever;
  ByteCount being_written_ = 0;
  std::optional<std::string> last_message_;
  bool unrepeatable_ = false;
  bool aborted_ = false;
};

}  // namespace tabletop::gateway
