#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "engine/rpc/endpoint.h"
#include "engine/rpc/method_names.h"
#include "engine/runtime/scope.h"

namespace tabletop::rpc {

// Answers requests for as long as it lives; destroying it cancels those in progress, unanswered. Like a Scope, declare
// it after all that its handlers use. A request that no service takes is refused with UNAVAILABLE.
class Service {
 public:
  explicit Service(Endpoint& endpoint) : endpoint_(endpoint), running_(endpoint.env()) {}
  ~Service() {
    for (const MethodId method : methods_) endpoint_.handlers_.erase(method);
  }

  // `handler` takes the request, by value or by reference, and gives a StatusOr<Reply>, a Task of one, or, for a
  // one-way message, nothing. The request outlives the handler's task.
  template <typename Request, typename Handler>
  void Serve(Handler handler) {
    auto dispatch = [this, handler](const Endpoint::Caller& caller, std::string_view body) {
      using Result = std::invoke_result_t<Handler, Request>;
      absl::StatusOr<Request> request = Decode<Request>(body);
      if (!request.ok()) {
        endpoint_.Refuse(caller, absl::InvalidArgumentError("malformed request"));
      } else if constexpr (std::is_void_v<Result>) {
        handler(*std::move(request));
      } else if constexpr (requires { typename Result::promise_type; }) {
        running_.Spawn(Run(caller, handler, *std::move(request)));
      } else {
        Finish<typename Request::Reply>(caller, handler(*std::move(request)));
      }
    };
    TT_CHECK(endpoint_.handlers_.emplace(kMethodOf<Request>, std::move(dispatch)).second);
    methods_.push_back(kDeclaredMethod<Request>);
  }

  // The same for a member function: `service_.Serve(this, &Server::OnPing)`.
  template <typename Server, typename Result, typename Argument>
  void Serve(Server* server, Result (Server::*method)(Argument)) {
    using Request = std::remove_cvref_t<Argument>;
    Serve<Request>([server, method](Request&& request) { return (server->*method)(std::move(request)); });
  }

 private:
  template <typename Handler, typename Request>
  Task<> Run(Endpoint::Caller caller, Handler handler, Request request) {
    Finish<typename Request::Reply>(caller, co_await handler(std::move(request)));
  }

  template <typename Reply>
  void Finish(const Endpoint::Caller& caller, const absl::StatusOr<Reply>& reply) {
    reply.ok() ? endpoint_.Answer(caller, Frame(*reply)) : endpoint_.Refuse(caller, reply.status());
  }

  Endpoint& endpoint_;
  std::vector<MethodId> methods_;
  Scope running_;
};

}  // namespace tabletop::rpc
