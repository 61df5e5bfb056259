#include "scenarios/cli/guard.h"

#include <fmt/core.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>

#include "scenarios/cli/search_arguments.h"
#include "scenarios/runner/experiment.h"

namespace tabletop::cli {
namespace {

// A signal handler can allocate nothing, so all that it may have to say is written beforehand.
class Guard {
 public:
  Guard(Duration stall_limit, bool json) : json_(json), stack_(kStackSize) {
    current_ = this;
    const stack_t stack = {.ss_sp = stack_.data(), .ss_size = stack_.size()};  // The crash may be an overflow.
    sigaltstack(&stack, &stack_before_);
    for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) {
      Catch(signal, Die, search::kCrashCheck,
            fmt::format("the process died of signal {} ({})", signal, strsignal(signal)));
    }
    Catch(SIGPROF, Tick, search::kEndlessLoopCheck,
          fmt::format("no progress in {} of CPU time", FormatDuration(stall_limit)));
    SetTicks(stall_limit / kTicksPerLimit);
  }
  Guard(const Guard&) = delete;
  ~Guard() {
    SetTicks(0s);
    for (const auto& [signal, caught] : caught_) sigaction(signal, &caught.before, nullptr);
    sigaltstack(&stack_before_, nullptr);
    current_ = nullptr;
  }

 private:
  static constexpr int kTicksPerLimit = 10;
  static constexpr Duration kLeastAdvance = 1ms;
  static constexpr ByteCount kStackSize = 256 * kKiB;

  struct Caught {
    std::string last_words;
    struct sigaction before{};
  };

  void Catch(int signal, void (*handler)(int), std::string_view check, const std::string& detail) {
    Caught& caught = caught_[signal];
    caught.last_words =
        json_ ? fmt::format(R"({{"verdict":"fail","checks":[{{"name":"{}","passed":false,"detail":"{}"}}]}})", check,
                            detail)
              : fmt::format("FAILED    {}: {}", check, detail);
    caught.last_words += '\n';
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = SA_ONSTACK | SA_RESTART;
    sigaction(signal, &action, &caught.before);
  }

  static void SetTicks(Duration period) {
    const timeval tick = {period / 1s, period % 1s / 1us};
    const itimerval timer = {tick, tick};
    setitimer(ITIMER_PROF, &timer, nullptr);
  }

  static void Die(int signal) {
    const std::string& words = current_->caught_.find(signal)->second.last_words;
    [[maybe_unused]] const ssize_t written = write(STDOUT_FILENO, words.data(), words.size());
    _exit(static_cast<int>(Exit::kFailed));
  }

  static void Tick(int signal) {
    const std::optional<Time> now = runner::Experiment::NowOnThisThread();
    if (!now || std::chrono::abs(*now - current_->last_seen_) >= kLeastAdvance) {
      current_->last_seen_ = now.value_or(Time());
      current_->still_ticks_ = 0;
    } else if (++current_->still_ticks_ > kTicksPerLimit) {
      Die(signal);
    }
  }

  static inline Guard* current_ = nullptr;
  bool json_;
  std::vector<char> stack_;
  stack_t stack_before_{};
  std::map<int, Caught> caught_;
  Time last_seen_;
  int still_ticks_ = 0;
};

class GuardedCommand : public Command {
 public:
  explicit GuardedCommand(std::unique_ptr<Command> command) : command_(std::move(command)) {}

  std::vector<Argument> Arguments() override {
    std::vector<Argument> arguments = command_->Arguments();
    if (const auto json = std::ranges::find(arguments, "--json", &Argument::usage); json != arguments.end()) {
      json_ = std::get<bool*>(json->slot);
    }
    arguments.push_back(limits_.StallArgument());
    return arguments;
  }

  absl::StatusOr<Exit> Execute(const Console& console) override {
    ASSIGN_OR_RETURN(const search::Pool::Options limits, limits_.Read());
    const Guard guard(limits.stall_limit, json_ != nullptr && *json_);
    return command_->Execute(console);
  }

 private:
  std::unique_ptr<Command> command_;
  LabArguments limits_;
  const bool* json_ = nullptr;
};

}  // namespace

std::unique_ptr<Command> Guarded(std::unique_ptr<Command> command) {
  return std::make_unique<GuardedCommand>(std::move(command));
}

}  // namespace tabletop::cli
