// How views put things into words.
#pragma once

#include <string>
#include <vector>

#include "scenarios/shell/session.h"

namespace tabletop::shell {

// Lines whose cells line up under headings.
class Grid {
 public:
  // With no headings it has no line for them. Rows past `limit` are only counted.
  explicit Grid(std::vector<std::string> headings = {}, size_t limit = 200);

  void Add(std::vector<std::string> cells);
  // `if_empty`, as a line, if there are no rows.
  std::string Format(std::string_view if_empty = "none", std::string_view indent = "") const;

 private:
  std::vector<std::vector<std::string>> rows_;
  size_t heading_rows_;
  size_t limit_;
  int64_t left_out_ = 0;
};

// "12.345s".
std::string Clock(Duration time);
// "up", "paused", "down" or "off".
std::string_view StateOf(const sim::Process& process);
// "machine-3:lock", with its state unless that is up.
std::string NameAndState(const sim::Process& process);
// "machine-3", or "8 machines".
std::string VictimsOf(const faults::Strike& strike, const sim::Simulator& simulator);
// The entry's time, source, name and fields.
std::vector<std::string> CellsOf(const Diary::Entry& entry, Session& session);
// A time of the simulator, to the microsecond, as the session counts it.
std::string FineClock(Time time, Session& session);

}  // namespace tabletop::shell
