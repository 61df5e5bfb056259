#pragma once

#include <csignal>

namespace tabletop::shell {

// While it lives, Ctrl-C is noted, and does not end the program.
class Interruption {
 public:
  // What becomes of a system call that is waiting.
  enum class Waits { kGoOn, kBreakOff };

  explicit Interruption(Waits waits = Waits::kGoOn) {
    noted_ = 0;
    struct sigaction note{};
    note.sa_handler = [](int /*signal*/) { noted_ = 1; };
    note.sa_flags = waits == Waits::kGoOn ? SA_RESTART : 0;
    sigaction(SIGINT, &note, &before_);
  }
  Interruption(const Interruption&) = delete;
  ~Interruption() { sigaction(SIGINT, &before_, nullptr); }

  // Since the youngest was made.
  static bool happened() { return noted_ != 0; }

 private:
  static inline volatile std::sig_atomic_t noted_ = 0;
  struct sigaction before_{};
};

}  // namespace tabletop::shell
