#include "scenarios/shell/layout.h"

#include <fmt/core.h>

#include "engine/console/text.h"

namespace tabletop::shell {
namespace {

constexpr size_t kWidestColumn = 48;
constexpr size_t kLongestFields = 240;

}  // namespace

Grid::Grid(std::vector<std::string> headings, size_t limit) : heading_rows_(headings.empty() ? 0 : 1), limit_(limit) {
  if (!headings.empty()) rows_.push_back(std::move(headings));
}

void Grid::Add(std::vector<std::string> cells) {
  if (rows_.size() - heading_rows_ < limit_) {
    rows_.push_back(std::move(cells));
  } else {
    ++left_out_;
  }
}

std::string Grid::Format(std::string_view if_empty, std::string_view indent) const {
  if (rows_.size() == heading_rows_) return fmt::format("{}{}\n", indent, if_empty);
  std::string text = Aligned(rows_, indent, kWidestColumn);
  if (left_out_ > 0) text += fmt::format("{}and {} more\n", indent, Grouped(left_out_));
  return text;
}

std::string Clock(Duration time) { return fmt::format("{:.3f}s", Seconds(time)); }

std::string FineClock(Time time, Session& session) {
  return fmt::format("{:.6f}s", Seconds(time - session.experiment().origin()));
}

std::string_view StateOf(const sim::Process& process) {
  return !process.machine().powered() ? "off" : !process.running() ? "down" : process.paused() ? "paused" : "up";
}

std::string NameAndState(const sim::Process& process) {
  const std::string_view state = StateOf(process);
  return state == "up" ? process.full_name() : fmt::format("{} ({})", process.full_name(), state);
}

std::string VictimsOf(const faults::Strike& strike, const sim::Simulator& simulator) {
  if (strike.machines.size() > 1) return Counted(std::ssize(strike.machines), "machine");
  return simulator.machine(strike.machines.front()).name();
}

std::vector<std::string> CellsOf(const Diary::Entry& entry, Session& session) {
  return {FineClock(entry.at, session), std::string(entry.who), std::string(entry.name),
          entry.fields.size() <= kLongestFields ? entry.fields : entry.fields.substr(0, kLongestFields) + "..."};
}

}  // namespace tabletop::shell
