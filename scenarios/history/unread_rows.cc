#include "scenarios/history/unread_rows.h"

#include <fmt/core.h>

#include <iterator>

#include "engine/runtime/describe.h"

namespace tabletop::history {
namespace {

constexpr int kMostRunsNamed = 50;

std::string_view TableOf(std::string_view row) { return row.substr(0, row.find('/')); }

}  // namespace

void UnreadRows::Begin(const Operation& operation) {
  if (operation.purpose == Purpose::kReadBack) count_ += marks_.try_emplace(operation.row).second ? 1 : 0;
}

void UnreadRows::Finish(const Operation& operation) {
  if (operation.purpose != Purpose::kReadBack) return;
  const auto mark = marks_.find(operation.row);
  mark->second = {operation.outcome == Outcome::kOk, operation.error};
  if (!mark->second.read) return;
  --count_;
  if (const auto next = std::next(mark); next != marks_.end() && next->second.read) marks_.erase(next);
  if (mark != marks_.begin() && std::prev(mark)->second.read) marks_.erase(mark);
}

std::string UnreadRows::Describe() const {
  std::string text;
  int runs = 0;
  for (auto next = marks_.begin(); next != marks_.end();) {
    const auto first = next++;
    if (first->second.read) continue;
    while (next != marks_.end() && !next->second.read && TableOf(next->first) == TableOf(first->first)) ++next;
    if (++runs > kMostRunsNamed) continue;
    const auto rows = std::distance(first, next);
    text += rows == 1 ? "\n  row " + Quote(first->first)
                      : fmt::format("\n  {} rows, {} to {}", rows, Quote(first->first), Quote(std::prev(next)->first));
    text += ": " + first->second.error;
  }
  return runs > kMostRunsNamed ? fmt::format("{}\n  and {} more runs of rows", text, runs - kMostRunsNamed) : text;
}

}  // namespace tabletop::history
