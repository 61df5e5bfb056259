#include "scenarios/steps/clerk.h"

#include <fmt/format.h>

#include "engine/console/text.h"
#include "nodes/client/script_scanner.h"
#include "nodes/client/upkeep_messages.h"

namespace tabletop::steps {
namespace {

Answer OfChange(const absl::Status& status) {
  if (status.ok()) return "ok";
  return client::OutcomeUnknown(status) ? absl::UnknownError(status.message()) : status;
}

// A read has no effect to be in doubt about.
absl::Status OfRead(const absl::Status& error) { return absl::UnavailableError(error.message()); }

// A counter is its number.
std::string ValueIn(const Table& table, const std::string& row, const Cell& cell) {
  const absl::StatusOr<int64_t> count = DecodeCounter(cell.value);
  return count.ok() && table.IsCounter(row, {cell.family, cell.qualifier}) ? std::to_string(*count) : cell.value;
}

void AddLines(const Table& table, const Row& row, std::vector<std::string>& lines) {
  for (const Cell& cell : row.cells) {
    lines.push_back(fmt::format("{} {} = {}", Spell(row.key), Column{cell.family, cell.qualifier}.Name(),
                                Spell(ValueIn(table, row.key, cell))));
  }
}

}  // namespace

// The table's tablets get their servers after it is made, so this waits for them too.
Task<Answer> Clerk::Create(std::string name, client::TableSpec spec) {
  client::Admin admin(client_);
  const absl::Status created = co_await admin.CreateTable(name, std::move(spec), deadline_);
  if (created.ok()) (co_await client_.SampleKeys(name, deadline_)).IgnoreError();
  co_return OfChange(created);
}

Task<Answer> Clerk::Flush(const Table& table) {
  std::string row;
  do {
    client::FlushRequest request{.row = row, .request = client_.env().random().Next()};
    const absl::StatusOr<client::Descriptor> tablet = co_await client_.CallOwner(table.name, row, request, deadline_);
    if (!tablet.ok()) co_return OfChange(tablet.status());
    row = tablet->range.end;
  } while (!row.empty());
  co_return "ok";
}

Task<Answer> Clerk::Compact(const Table& table) {
  client::Admin admin(client_);
  co_return OfChange(co_await admin.Compact(table.name, deadline_));
}

Task<Answer> Clerk::Write(const Table& table, std::string row, Mutation mutation, std::vector<Column> columns,
                          history::Value value) {
  std::vector<Logbook::Entry> entries;
  entries.reserve(columns.size());
  for (const Column& column : columns) {
    entries.push_back(logbook_.Begin(table, row, column, {.kind = history::Kind::kWrite, .value = value}));
  }
  const auto result = co_await client_.Mutate(table.name, {.row = row, .mutations = {std::move(mutation)}}, deadline_);
  for (const Logbook::Entry entry : entries) logbook_.Finish(entry, result.status());
  co_return OfChange(result.status());
}

Task<Answer> Clerk::Add(const Table& table, std::string row, Column column, int64_t amount) {
  const auto entry =
      logbook_.Begin(table, row, column, {.kind = history::Kind::kIncrement, .value = std::to_string(amount)});
  const auto result = co_await client_.Mutate(
      table.name, {.row = row, .mutations = {Increment{column.family, column.qualifier, amount}}}, deadline_);
  history::Value sum;
  if (result.ok() && !result->cells.empty()) sum = ValueIn(table, row, result->cells.front());
  entry->result = sum;
  logbook_.Finish(entry, result.status());
  co_return sum ? Answer(*sum) : OfChange(result.status());
}

Task<Answer> Clerk::Read(const Table& table, std::string row, std::vector<Column> columns, history::Purpose purpose) {
  std::vector<Logbook::Entry> entries;
  entries.reserve(columns.size());
  for (const Column& column : columns) entries.push_back(logbook_.Begin(table, row, column, {.purpose = purpose}));
  absl::StatusOr<Row> found = co_await client_.ReadRow(table.name, row, {.max_versions = 1}, deadline_);
  // The step that was to create the table may have failed.
  if (purpose == history::Purpose::kReadBack && absl::IsNotFound(found.status())) found = Row();
  for (size_t at = 0; at < columns.size(); ++at) {
    const Cell* cell = found.ok() ? found->Find(columns[at].family, columns[at].qualifier) : nullptr;
    if (cell != nullptr) entries[at]->value = ValueIn(table, row, *cell);
    logbook_.Finish(entries[at], found.status());
  }
  if (!found.ok()) co_return OfRead(found.status());
  std::vector<std::string> lines;
  AddLines(table, *found, lines);
  co_return lines.empty() ? "no such row" : fmt::to_string(fmt::join(lines, "\n"));
}

// It asks for one row more than it shows, to tell whether there are more.
Task<Answer> Clerk::Scan(const Table& table, KeyRange range, int64_t limit) {
  std::vector<std::string> lines;
  int64_t shown = 0;
  std::string more;
  for (client::Scanner scanner(client_, table.name, std::move(range), {.max_versions = 1}, limit + 1);
       !scanner.done();) {
    const absl::StatusOr<std::vector<Row>> rows = co_await scanner.Next(deadline_);
    if (!rows.ok()) co_return OfRead(rows.status());
    for (const Row& row : *rows) {
      if (shown == limit) {
        more = fmt::format("; for more, add {}", Spell("from=" + row.key));
      } else {
        ++shown;
        AddLines(table, row, lines);
      }
    }
  }
  lines.push_back(Counted(shown, "row") + more);
  co_return fmt::to_string(fmt::join(lines, "\n"));
}

Task<Answer> Clerk::RunScript(const Table& table, const client::ScriptQuery& query, int64_t limit) {
  std::vector<std::string> lines;
  int64_t given = 0;
  client::ScriptScanner scanner(client_, query);
  while (!scanner.done()) {
    const absl::StatusOr<std::vector<Row>> rows = co_await scanner.Next(deadline_);
    if (!rows.ok()) co_return OfRead(rows.status());
    for (const Row& row : *rows) {
      if (++given <= limit) AddLines(table, row, lines);
    }
  }
  if (given > limit)
    lines.push_back(fmt::format("and {} more; to see them, add limit={}", Grouped(given - limit), given));
  std::ranges::move(scanner.summary().Lines(Spell), std::back_inserter(lines));
  lines.push_back(Counted(static_cast<int64_t>(scanner.rows_read()), "row") + " read");
  co_return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace tabletop::steps
