#include "nodes/host/tabletopd/display.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <ostream>

#include "engine/console/text.h"
#include "engine/runtime/describe.h"

namespace tabletop::tabletopd {

std::string Shown(std::string_view name) {
  const bool plain = !name.empty() && name.front() != '"' && std::ranges::all_of(name, absl::ascii_isgraph);
  return plain ? std::string(name) : Quote(name);
}

std::string Sized(ByteCount bytes) {
  constexpr std::string_view kUnits[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 999.5; ++unit) amount /= kKiB;
  return fmt::format("{:.3g}{}", amount, kUnits[unit]);
}

std::string Dated(WallTime time) {
  return fmt::format("{:%F %T}", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

void PrintTable(std::ostream& out, const std::vector<std::vector<std::string>>& rows) { out << Aligned(rows); }

absl::Status ReportProblems(std::ostream& out, const std::vector<std::string>& problems) {
  for (const std::string& problem : problems) out << "problem: " << Printable(problem) << '\n';
  if (!problems.empty()) return absl::AbortedError("Found " + Counted(std::ssize(problems), "problem") + ".");
  out << "All is well.\n";
  return absl::OkStatus();
}

absl::StatusOr<ContentsPrinter> ContentsPrinter::To(std::ostream& out, bool raw) {
  if (!raw || isatty(STDOUT_FILENO) == 0) return ContentsPrinter(out, raw);
  return absl::InvalidArgumentError("--raw does not write to a terminal; send the output to a file or a pipe");
}

void ContentsPrinter::Print(const std::string& bytes) const { out_ << (raw_ ? bytes : absl::CEscape(bytes)); }

void ContentsPrinter::Finish() const {
  if (!raw_) out_ << '\n';
}

}  // namespace tabletop::tabletopd
