#include "scenarios/steps/logbook.h"

#include <fmt/core.h>

#include "nodes/client/client.h"

namespace tabletop::steps {
namespace {

// Above the number of any workload's client.
constexpr int64_t kStepsClient = 1'000'000;

}  // namespace

Logbook::Logbook(const sim::Simulator& simulator, std::vector<history::Sink*> sinks)
    : simulator_(simulator), sinks_(std::move(sinks)) {
  sinks_.push_back(&meter_);
}

Logbook::Entry Logbook::Begin(const Table& table, const std::string& row, const Column& column,
                              history::Operation operation) {
  operation.client = kStepsClient;
  operation.row = fmt::format("{}/{}", table.name, Spell(row));
  if (column != table.usual_column()) operation.row += " " + column.Name();
  operation.start = simulator_.Now().time_since_epoch();
  for (history::Sink* sink : sinks_) sink->Begin(operation);
  return open_.insert(open_.end(), std::move(operation));
}

void Logbook::Finish(Entry entry, const absl::Status& status) {
  using history::Outcome;
  entry->end = simulator_.Now().time_since_epoch();
  entry->outcome = status.ok() ? Outcome::kOk : client::OutcomeUnknown(status) ? Outcome::kUnknown : Outcome::kFailed;
  entry->error = MessageOf(status);
  for (history::Sink* sink : sinks_) sink->Finish(*entry);
  open_.erase(entry);
}

void Logbook::Abandon() {
  while (!open_.empty()) Finish(open_.begin(), absl::UnknownError("its client was stopped"));
}

}  // namespace tabletop::steps
