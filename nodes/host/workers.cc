#include "nodes/host/workers.h"

#include <absl/cleanup/cleanup.h>

#include <atomic>

namespace tabletop::host {

struct Workers::Job {
  enum class State { kQueued, kRunning, kOver };

  // The pool and a canceller race to take the job off the queue.
  bool Claim(State next) {
    State queued = State::kQueued;
    return state.compare_exchange_strong(queued, next);
  }

  std::function<void()> work;
  std::atomic<State> state = State::kQueued;
  Wait* waiter = nullptr;  // Only the loop's thread touches it. Null once the job is finished or cancelled.
};

Task<> Workers::Run(std::function<void()> work, OnCancel on_cancel) {
  while (abandoned_ > 0) co_await settled_.Next();

  Wait finished(loop_, nullptr, kNever);
  const auto job = std::make_shared<Job>();
  job->work = std::move(work);
  job->waiter = &finished;
  const absl::Cleanup cancel = [&] { Cancel(*job, on_cancel); };
  pool_([this, job] { Execute(job); });
  co_await finished;
}

void Workers::Execute(const std::shared_ptr<Job>& job) {
  if (!job->Claim(Job::State::kRunning)) return;
  std::exchange(job->work, nullptr)();
  job->state = Job::State::kOver;
  job->state.notify_one();
  home_([this, job] { Finish(*job); });
}

void Workers::Finish(Job& job) {
  if (job.waiter != nullptr) {
    std::exchange(job.waiter, nullptr)->Wake();
  } else if (--abandoned_ == 0) {
    settled_.NotifyAll();
  }
}

void Workers::Cancel(Job& job, OnCancel on_cancel) {
  if (std::exchange(job.waiter, nullptr) == nullptr || job.Claim(Job::State::kOver)) return;
  ++abandoned_;
  if (on_cancel == OnCancel::kWait) job.state.wait(Job::State::kRunning);
}

}  // namespace tabletop::host
