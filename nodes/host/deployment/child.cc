#include "nodes/host/deployment/child.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "nodes/host/deployment/held_signals.h"

namespace tabletop::deployment {
namespace {

// Runs between fork and exec, where only system calls are safe.
[[noreturn]] void Become(pid_t parent, const std::vector<char*>& arguments) {
  constexpr int kCannotRun = 127;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(kCannotRun);
  setpgid(0, 0);
  closefrom(STDERR_FILENO + 1);
  signal(SIGTERM, SIG_DFL);
  signal(SIGINT, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execv(arguments.front(), arguments.data());
  _exit(kCannotRun);
}

}  // namespace

std::string Child::Ending::Describe() const {
  if (signal == 0) return fmt::format("exited with status {}", status);
  return fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
}

absl::StatusOr<std::unique_ptr<Child>> Child::Start(host::Process& process, Loop& loop,
                                                    std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  signal(SIGCHLD, SIG_DFL);  // If it were ignored, the kernel would give children's ids away.
  const pid_t parent = getpid();
  const HeldSignals held;  // The child must not run this process's handlers.
  const pid_t id = fork();
  if (id == 0) Become(parent, arguments);
  if (id < 0) return absl::ResourceExhaustedError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  return std::unique_ptr<Child>(new Child(process, loop, id));
}

Child::Child(host::Process& process, Loop& loop, pid_t id) : id_(id), ended_(std::make_shared<Flag>(loop)) {
  watcher_ = std::thread([this, &process] {
    siginfo_t info{};
    TEMP_FAILURE_RETRY(waitid(P_PID, id_, &info, WEXITED | WNOWAIT));
    (info.si_code == CLD_EXITED ? ending_.status : ending_.signal) = info.si_status;
    process.Post([weak = std::weak_ptr(ended_)] {
      if (const std::shared_ptr<Flag> ended = weak.lock()) ended->Raise();
    });
  });
}

Child::~Child() {
  Signal(SIGKILL);
  watcher_.join();
  TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

void Child::Signal(int signal) const { kill(id_, signal); }

Task<Child::Ending> Child::Ended() {
  co_await ended_->Raised();
  co_return ending_;
}

}  // namespace tabletop::deployment
