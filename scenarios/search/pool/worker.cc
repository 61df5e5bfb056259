#include "scenarios/search/pool/worker.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <limits>

#include "engine/runtime/check.h"

namespace tabletop::search {
namespace {

// Exit statuses that no library or sanitizer uses, so that work which calls exit() counts as crashed.
constexpr int kReturnedStatus = 101;
constexpr int kStalledStatus = 102;

constexpr int kTicksPerLimit = 10;
constexpr off_t kMostPrinted = 8 * kKiB;

volatile std::sig_atomic_t ticks_without_progress = 0;

void OnTick(int /*signal*/) {
  ticks_without_progress = ticks_without_progress + 1;
  if (ticks_without_progress > kTicksPerLimit) _exit(kStalledStatus);
}

void StartWatchdog(Duration stall_limit) {
  const int64_t micros = std::max<int64_t>(stall_limit / kTicksPerLimit / 1us, 1);
  const timeval tick = {micros / 1'000'000, micros % 1'000'000};
  const itimerval timer = {tick, tick};
  std::signal(SIGPROF, OnTick);
  setitimer(ITIMER_PROF, &timer, nullptr);
}

// An exception must end the process here, and not unwind into its copy of the caller.
// NOLINTNEXTLINE(bugprone-exception-escape)
[[noreturn]] void Serve(const Work& work, Duration stall_limit, pid_t parent, int returned, int printed) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);  // It died too early to send that signal.
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(printed, STDOUT_FILENO);
  dup2(printed, STDERR_FILENO);
  StartWatchdog(stall_limit);

  const std::string text = work();
  TT_CHECK(write(returned, text.data(), text.size()) == std::ssize(text));
  _exit(kReturnedStatus);
}

std::string ReadTail(int file, off_t most = std::numeric_limits<off_t>::max()) {
  const off_t size = lseek(file, 0, SEEK_END);
  std::string text(std::min(size, most), '\0');
  TT_CHECK(pread(file, text.data(), text.size(), size - std::ssize(text)) == std::ssize(text));
  return text;
}

Duration ToDuration(timeval time) { return time.tv_sec * 1s + time.tv_usec * 1us; }

}  // namespace

void ShowProgress() { ticks_without_progress = 0; }

Worker::Worker(Duration stall_limit)
    : stall_limit_(stall_limit),
      returned_(memfd_create("returned", MFD_CLOEXEC)),
      printed_(memfd_create("printed", MFD_CLOEXEC)) {}

absl::StatusOr<std::unique_ptr<Worker>> Worker::Start(const Work& work, Duration stall_limit) {
  std::fflush(nullptr);  // Or the child would inherit what is waiting to be printed.
  const pid_t parent = getpid();
  std::unique_ptr<Worker> worker(new Worker(stall_limit));
  if (worker->returned_ >= 0 && worker->printed_ >= 0) worker->pid_ = fork();
  if (worker->pid_ < 0) {
    return absl::ResourceExhaustedError(
        fmt::format("cannot start a worker process: {}; try fewer --jobs", std::strerror(errno)));
  }
  if (worker->pid_ == 0) Serve(work, stall_limit, parent, worker->returned_, worker->printed_);
  return worker;
}

Worker::~Worker() {
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(returned_);
  close(printed_);
}

std::optional<Ending> Worker::Reap() {
  int status = 0;
  rusage usage{};
  if (pid_ < 0 || wait4(pid_, &status, WNOHANG, &usage) != pid_) return std::nullopt;
  pid_ = -1;

  Ending ending{.how = Ending::How::kCrashed, .cpu = ToDuration(usage.ru_utime) + ToDuration(usage.ru_stime)};
  if (WIFSIGNALED(status)) {
    ending.text = fmt::format("the process died of signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  } else if (WEXITSTATUS(status) == kReturnedStatus) {
    return Ending{Ending::How::kReturned, ReadTail(returned_), ending.cpu};
  } else if (WEXITSTATUS(status) == kStalledStatus) {
    ending.how = Ending::How::kStalled;
    ending.text = fmt::format("no progress in {} of CPU time", FormatDuration(stall_limit_));
  } else {
    ending.text = fmt::format("the process exited with status {}", WEXITSTATUS(status));
  }
  if (const std::string printed = ReadTail(printed_, kMostPrinted); !printed.empty()) {
    ending.text += ": " + printed.substr(0, printed.find_last_not_of('\n') + 1);
  }
  return ending;
}

}  // namespace tabletop::search
