#include "scenarios/search/pool/pool.h"

#include <sched.h>

#include <algorithm>
#include <deque>

namespace tabletop::search {
namespace {

// How many endings may wait behind one slow job, for each worker.
constexpr size_t kBacklogPerWorker = 256;

struct Slot {
  std::function<bool(Ending)> take;
  std::unique_ptr<Worker> worker;  // Null once it has ended.
  Ending ending;
};

size_t UsableCpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

// Gives how many are still running.
size_t ReapAll(std::deque<Slot>& slots) {
  size_t running = 0;
  for (Slot& slot : slots) {
    if (!slot.worker) continue;
    if (std::optional<Ending> ending = slot.worker->Reap()) {
      slot.ending = *std::move(ending);
      slot.worker.reset();
    } else {
      ++running;
    }
  }
  return running;
}

}  // namespace

// Workers inherit the mask, so a Ctrl-C sent to the whole process group does not pass for their crash. An ignored
// SIGCHLD, which a program can inherit, would discard their exit statuses.
Pool::Pool(const Options& options) : options_(options), old_child_handler_(std::signal(SIGCHLD, SIG_DFL)) {
  options_.jobs = std::min(options.jobs > 0 ? options.jobs : UsableCpus(), kMaxJobs);
  sigemptyset(&awaited_);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&awaited_, signal);
  pthread_sigmask(SIG_BLOCK, &awaited_, &old_mask_);
}

Pool::~Pool() {
  pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr);
  std::signal(SIGCHLD, old_child_handler_);
}

absl::Status Pool::Run(const std::function<std::optional<Job>()>& next, Clock::time_point deadline) {
  std::deque<Slot> slots;
  bool more = true;
  while (!interrupted_ && Clock::now() < deadline) {
    size_t running = ReapAll(slots);
    for (; !slots.empty() && !slots.front().worker; slots.pop_front()) {
      if (!slots.front().take(std::move(slots.front().ending))) return absl::OkStatus();
    }
    for (; more && running < options_.jobs && slots.size() < options_.jobs * kBacklogPerWorker; ++running) {
      std::optional<Job> job = next();
      more = job.has_value();
      if (!more) break;
      ASSIGN_OR_RETURN(std::unique_ptr<Worker> worker, Worker::Start(job->work, options_.stall_limit));
      slots.push_back({std::move(job->take), std::move(worker)});
    }
    if (slots.empty()) break;
    AwaitSignal(deadline - Clock::now());
  }
  for (Slot& slot : slots) {
    if (!slot.worker && !slot.take(std::move(slot.ending))) break;
  }
  return absl::OkStatus();
}

void Pool::AwaitSignal(Duration longest) {
  // In a program with other threads, one of them may get the SIGCHLD.
  const timespec timeout = {0, std::clamp<Duration>(longest, 0ns, 100ms).count()};
  const int signal = sigtimedwait(&awaited_, nullptr, &timeout);
  interrupted_ |= signal == SIGINT || signal == SIGTERM;
}

}  // namespace tabletop::search
