#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tabletop::host {

// Unlike Asio's, it starts a thread only when a job finds the others busy. Most processes need few, and each costs the
// allocator a heap.
class ThreadPool {
 public:
  explicit ThreadPool(size_t max_threads) : max_threads_(max_threads) {}
  // Waits for the jobs that are running, and drops the rest.
  ~ThreadPool();

  void Post(std::function<void()> job);

 private:
  void Work();

  size_t max_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  size_t idle_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tabletop::host
