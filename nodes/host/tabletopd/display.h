// What commands print.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/units.h"

namespace tabletop::tabletopd {

// A name that a user chose: as it is if it is one word of printable ASCII, and otherwise quoted and escaped.
std::string Shown(std::string_view name);
// To three digits: "512B", "1.25MiB".
std::string Sized(ByteCount bytes);
// "2027-01-31 08:15:00", in UTC.
std::string Dated(WallTime time);

// Lines up `rows`, of which the first is the heading.
void PrintTable(std::ostream& out, const std::vector<std::vector<std::string>>& rows);

// Prints each problem, and gives an error that counts them if there is any.
absl::Status ReportProblems(std::ostream& out, const std::vector<std::string>& problems);

// Prints stored bytes, escaped as in C unless they are asked for `raw`.
class ContentsPrinter {
 public:
  // Raw bytes are refused to a terminal, which they could command.
  static absl::StatusOr<ContentsPrinter> To(std::ostream& out, bool raw);

  void Print(const std::string& bytes) const;
  void Finish() const;

 private:
  ContentsPrinter(std::ostream& out, bool raw) : out_(out), raw_(raw) {}

  std::ostream& out_;
  bool raw_;
};

}  // namespace tabletop::tabletopd
