// Histories as JSON Lines: one operation a line, in any order. docs/checks.md gives the format.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/status.h"
#include "scenarios/history/operation.h"

namespace tabletop::history {

inline constexpr ByteCount kMaxFileSize = 2 * kGiB;
inline constexpr ByteCount kMaxLineSize = 16 * kMiB;

// Writes each operation as it finishes. The caller checks the stream for errors.
class Writer : public Sink {
 public:
  explicit Writer(std::ostream& out) : out_(out) {}

  void Finish(const Operation& operation) override;

 private:
  std::ostream& out_;
};

// Errors start with "NAME:LINE: ".
absl::StatusOr<std::vector<Operation>> Read(std::istream& in, std::string_view name);
absl::StatusOr<std::vector<Operation>> ReadFile(const std::string& path);

}  // namespace tabletop::history
