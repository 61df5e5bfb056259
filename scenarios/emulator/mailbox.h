#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace tabletop::emulator {

// Work that other threads leave for the simulator's.
class Mailbox {
 public:
  using Work = std::function<void()>;

  void Post(Work work) {
    {
      const std::scoped_lock lock(mutex_);
      posted_.push_back(std::move(work));
    }
    filled_.notify_one();
  }

  // Sleeps until there is some, or until `limit`.
  std::vector<Work> Take(std::chrono::steady_clock::time_point limit) {
    std::unique_lock lock(mutex_);
    if (limit > std::chrono::steady_clock::now()) filled_.wait_until(lock, limit, [this] { return !posted_.empty(); });
    return std::exchange(posted_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::vector<Work> posted_;
};

}  // namespace tabletop::emulator
