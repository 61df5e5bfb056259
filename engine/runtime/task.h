#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include "engine/runtime/frame_pool.h"
#include "engine/runtime/link.h"

namespace tabletop {

class Scope;

namespace internal {

struct PromiseBase : Link {
  struct Finish {
    bool await_ready() const noexcept { return false; }
    template <typename Promise>
    std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> self) const noexcept {
      if (self.promise().scope == nullptr) return self.promise().caller;
      self.promise().LeaveScope();
      return std::noop_coroutine();
    }
    void await_resume() const noexcept {}
  };

  static void* operator new(size_t size) { return FramePool::Take(size); }
  static void operator delete(void* frame, size_t size) { FramePool::GiveBack(frame, size); }

  std::suspend_always initial_suspend() const { return {}; }
  Finish final_suspend() const noexcept { return {}; }
  void unhandled_exception() const { std::terminate(); }
  void LeaveScope();

  // A task that has started has one of these.
  std::coroutine_handle<> caller;
  Scope* scope = nullptr;
};

template <typename T>
struct Promise : PromiseBase {
  template <typename From = T>
  void return_value(From&& value) {
    result.emplace(std::forward<From>(value));
  }
  std::optional<T> result;
};

template <>
struct Promise<void> : PromiseBase {
  void return_void() const {}
};

}  // namespace internal

// A coroutine that starts when it is awaited, or spawned in a Scope.
//
// Destroying a task cancels it: its locals are destroyed where it is suspended, and no more of its logic runs. A task
// that is awaited in the expression that makes it may borrow its arguments; one that is spawned must own them. A
// lambda's captures are not part of its coroutine, so do not spawn a lambda that has any.
template <typename T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : internal::Promise<T> {
    Task get_return_object() { return Task(Handle::from_promise(*this)); }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool await_ready() const { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) {
    handle_.promise().caller = caller;
    return handle_;
  }
  T await_resume() {
    if constexpr (!std::is_void_v<T>) return std::move(*handle_.promise().result);
  }

 private:
  friend class Scope;
  using Handle = std::coroutine_handle<promise_type>;

  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace tabletop
