#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "engine/runtime/scope.h"

namespace tabletop::client {

// Runs one task at a time for each key, on behalf of all who ask while it runs. It goes on if they are cancelled.
template <typename Result, typename Key = std::string>
class SharedCalls {
 public:
  struct Call {
    Flag done;
    std::optional<Result> result;
  };

  explicit SharedCalls(Loop& loop) : loop_(loop) {}

  bool running(const Key& key) const { return calls_.contains(key); }

  // The call under way for `key`, or else `task`, which must own its arguments.
  std::shared_ptr<Call> Join(const Key& key, Task<Result> task) {
    if (const auto found = calls_.find(key); found != calls_.end()) return found->second;
    const std::shared_ptr<Call> call = calls_[key] = std::shared_ptr<Call>(new Call{Flag(loop_)});
    scope_.Spawn(Run(key, call, std::move(task)));
    return call;
  }

  Task<Result> Await(Key key, Task<Result> task) {
    const std::shared_ptr<Call> call = Join(key, std::move(task));
    co_await call->done.Raised();
    if (call.use_count() > 1) co_return *call->result;
    co_return *std::move(call->result);
  }

 private:
  Task<> Run(Key key, std::shared_ptr<Call> call, Task<Result> task) {
    call->result = co_await task;
    calls_.erase(key);
    call->done.Raise();
  }

  Loop& loop_;
  std::map<Key, std::shared_ptr<Call>> calls_;
  Scope scope_{loop_};
};

}  // namespace tabletop::client
