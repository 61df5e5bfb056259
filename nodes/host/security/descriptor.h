#pragma once

#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <utility>

#include "engine/runtime/status.h"

namespace tabletop::security {

// Owns a file descriptor, if its number is not negative.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }

 private:
  int number_;
};

// "cannot ACTION NAME: why", for the system call that just failed: NOT_FOUND, RESOURCE_EXHAUSTED for a full disk, or
// UNAVAILABLE.
absl::Status FileError(std::string_view action, std::string_view name, int error = errno);

// OK unless a system call's `result` is negative.
inline absl::Status Checked(int result, std::string_view action, std::string_view name) {
  return result < 0 ? FileError(action, name) : absl::OkStatus();
}

absl::Status WriteFully(const Descriptor& file, std::string_view name, off_t offset, std::string_view bytes);

}  // namespace tabletop::security
