#include "scenarios/steps/verbs.h"

#include <algorithm>

#include "engine/runtime/setting.h"
#include "faults/needs.h"
#include "nodes/client/script_scanner.h"

namespace tabletop::steps {
namespace {

constexpr int64_t kUsualScanLimit = 50;
constexpr int64_t kMostScanned = 1'000'000;
constexpr int64_t kLargestAmount = 1'000'000'000'000;  // No session has steps enough to overflow a sum of these.

absl::StatusOr<int64_t> ReadNumber(const std::string& word, int64_t least, int64_t most) {
  int64_t number = 0;
  RETURN_IF_ERROR(Setting{"", Bounded{&number, least, most}}.Parse(word));
  return number;
}

// A row that a step is to change, from the first two arguments.
struct Place {
  Table* table;
  std::string row;

  static absl::StatusOr<Place> Read(const Words& arguments, Known& known) {
    ASSIGN_OR_RETURN(Table* const table, known.FindTable(arguments[0]));
    if (table->of_workload) {
      return Mistake("table {} is a workload's, whose checks would take your change for a bug; create one of your own",
                     table->name);
    }
    RETURN_IF_ERROR(ValidateRowKey(arguments[1]));
    return Place{table, arguments[1]};
  }

  // Notes the cell that a put or increment writes. It names a column only if it has four arguments.
  absl::StatusOr<Column> Claim(const Words& arguments, Table::Holds holds) const {
    ASSIGN_OR_RETURN(Column column, arguments.size() == 4 ? table->ReadColumn(arguments[2]) : table->usual_column());
    if (table->rows[row].emplace(column, holds).first->second == holds) return column;
    return Mistake("a cell is for put or for increment, and {} of this row is taken; use another column",
                   column.Name());
  }
};

absl::StatusOr<Act> ReadCreate(Words arguments, Known& known) {
  if (!known.running.tables) return Mistake("this cluster runs without tables; see `services` in [cluster]");
  Table table{.name = arguments[0], .families = {arguments.begin() + 1, arguments.end()}};
  RETURN_IF_ERROR(client::ValidateName("table", table.name));
  client::TableSpec spec;
  for (const auto& [key, row] : TakeOptions(table.families, {"split"})) {
    RETURN_IF_ERROR(ValidateRowKey(row));
    spec.splits.push_back(row);
  }
  if (table.families.empty()) table.families = {"data"};
  for (const std::string& family : table.families) {
    spec.families.push_back({.id = {spec.families.size() + 1}, .name = family, .rule = Rule::MaxVersions(1)});
  }
  RETURN_IF_ERROR(Validate(Schema{spec.families}));

  // The same command may be given again, as it can fail.
  const Table& kept = known.tables.emplace(table.name, table).first->second;
  if (kept.of_workload || kept.families != table.families) return Mistake("there is a table {} already", table.name);
  return Errand([name = table.name, spec](Clerk& clerk) { return clerk.Create(name, spec); });
}

absl::StatusOr<Act> ReadPut(Words arguments, Known& known) {
  ASSIGN_OR_RETURN(const Place place, Place::Read(arguments, known));
  ASSIGN_OR_RETURN(const Column column, place.Claim(arguments, Table::Holds::kText));
  const SetCell cell{.family = column.family, .qualifier = column.qualifier, .value = arguments.back()};
  return Errand([=](Clerk& clerk) { return clerk.Write(*place.table, place.row, cell, {column}, cell.value); });
}

absl::StatusOr<Act> ReadIncrement(Words arguments, Known& known) {
  ASSIGN_OR_RETURN(const Place place, Place::Read(arguments, known));
  ASSIGN_OR_RETURN(const int64_t amount,
                   arguments.size() > 2 ? ReadNumber(arguments.back(), -kLargestAmount, kLargestAmount) : 1);
  ASSIGN_OR_RETURN(const Column column, place.Claim(arguments, Table::Holds::kCounter));
  return Errand([=](Clerk& clerk) { return clerk.Add(*place.table, place.row, column, amount); });
}

absl::StatusOr<Act> ReadDelete(Words arguments, Known& known) {
  ASSIGN_OR_RETURN(const Place place, Place::Read(arguments, known));
  Mutation mutation = DeleteRow{};
  std::vector<Column> columns = place.table->ColumnsOf(place.row);
  if (arguments.size() == 3) {
    ASSIGN_OR_RETURN(const Column column, place.table->ReadColumn(arguments[2]));
    mutation = DeleteCells{column.family, column.qualifier};
    columns = {column};
    if (!std::ranges::binary_search(place.table->ColumnsOf(place.row), column)) columns.clear();
  }
  return Errand([=](Clerk& clerk) { return clerk.Write(*place.table, place.row, mutation, columns, std::nullopt); });
}

absl::StatusOr<Act> ReadGet(Words arguments, Known& known) {
  ASSIGN_OR_RETURN(const Table* table, known.FindTable(arguments[0]));
  const std::string& row = arguments[1];
  RETURN_IF_ERROR(ValidateRowKey(row));
  std::vector<Column> columns = table->ColumnsOf(row);
  if (columns.empty() && !table->of_workload) columns = {table->usual_column()};
  return Errand([=](Clerk& clerk) { return clerk.Read(*table, row, columns); });
}

// The rows that a scan or script is to go over, and how many to show.
struct Stretch {
  KeyRange range;
  int64_t limit = kUsualScanLimit;

  static absl::StatusOr<Stretch> Read(Words options) {
    Stretch stretch;
    for (const auto& [key, value] : TakeOptions(options, {"from", "to", "prefix", "limit"})) {
      if (key == "limit") {
        ASSIGN_OR_RETURN(stretch.limit, ReadNumber(value, 1, kMostScanned));
      } else {
        stretch.range = stretch.range.Intersect(key == "from" ? KeyRange{value}
                                                : key == "to" ? KeyRange{"", value}
                                                              : KeyRange::OfPrefix(value));
      }
    }
    if (options.empty()) return stretch;
    return Mistake("{} is none of from=ROW, to=ROW, prefix=TEXT and limit=N", Spell(options.front()));
  }
};

absl::StatusOr<Act> ReadScan(Words arguments, Known& known) {
  ASSIGN_OR_RETURN(const Table* table, known.FindTable(arguments[0]));
  ASSIGN_OR_RETURN(const Stretch stretch, Stretch::Read({arguments.begin() + 1, arguments.end()}));
  return Errand([=](Clerk& clerk) { return clerk.Scan(*table, stretch.range, stretch.limit); });
}

absl::StatusOr<Act> ReadScript(Words arguments, Known& known) {
  ASSIGN_OR_RETURN(const Table* table, known.FindTable(arguments[0]));
  if (arguments[1].starts_with('@')) return Mistake("only the shell reads @FILE; here, give the script's own text");
  ASSIGN_OR_RETURN(const Stretch stretch, Stretch::Read({arguments.begin() + 2, arguments.end()}));
  const client::ScriptQuery query{table->name, {arguments[1]}, stretch.range};
  RETURN_IF_ERROR(Validate(query.script));
  return Errand([=](Clerk& clerk) { return clerk.RunScript(*table, query, stretch.limit); });
}

absl::StatusOr<Act> ReadFlush(Words arguments, Known& known) {
  ASSIGN_OR_RETURN(const Table* table, known.FindTable(arguments[0]));
  return Errand([=](Clerk& clerk) { return clerk.Flush(*table); });
}

absl::StatusOr<Act> ReadCompact(Words arguments, Known& known) {
  ASSIGN_OR_RETURN(const Table* table, known.FindTable(arguments[0]));
  return Errand([=](Clerk& clerk) { return clerk.Compact(*table); });
}

absl::StatusOr<Act> ReadInject(Words arguments, Known& known) {
  ASSIGN_OR_RETURN(faults::Fault fault, faults::Fault::Make(arguments[0]));
  fault.name = fmt::format("{}-{}", fault.kind, known.faults.size());
  for (size_t at = 1; at < arguments.size(); ++at) {
    const std::string_view word = arguments[at];
    const size_t equals = word.find('=');
    if (equals == std::string_view::npos && at > 1) {
      return Mistake("{} is not KEY=VALUE; after the target come keys such as for=10s", Spell(word));
    }
    RETURN_IF_ERROR(equals == std::string_view::npos ? fault.Set("target", word)
                                                     : fault.Set(word.substr(0, equals), word.substr(equals + 1)));
  }
  if (const auto objection = fault.Review(known.topology)) return absl::InvalidArgumentError(objection->reason);
  if (const std::optional<faults::Need> need = faults::FindUnmetNeed(fault, known.running)) {
    return Mistake("{}={} needs {}, which this cluster does not run", need->key, need->value, NameOf(need->service));
  }
  if (fault.name.empty() || fault.name == "all") return Mistake("{} cannot name a fault", Spell(fault.name));
  known.faults.push_back(fault);
  return Meddling([fault](faults::Injector& injector) {
    injector.Start({fault});
    return Spell(fault.name);
  });
}

absl::StatusOr<Act> ReadLift(Words arguments, Known& known) {
  const std::string chosen = arguments.empty() ? "all" : arguments[0];
  Words names;
  for (const faults::Fault& fault : known.faults) {
    if (chosen == "all" || chosen == fault.name || chosen == fault.kind) names.push_back(fault.name);
  }
  if (names.empty() && chosen != "all") return Unknown("fault", chosen, known.FaultNames());
  return Meddling([names](faults::Injector& injector) {
    for (const std::string& name : names) injector.Lift(name);
    return "ok";
  });
}

constexpr Verb kVerbs[] = {
    {{"create", "NAME [FAMILY]... [split=ROW]...", "Make a table. With no family it has one, called data."},
     ReadCreate},
    {{"put", "TABLE ROW [COLUMN] VALUE", "Write a cell. COLUMN is FAMILY:QUALIFIER, or only a qualifier."}, ReadPut},
    {{"increment", "TABLE ROW | TABLE ROW [COLUMN] AMOUNT", "Add to a counter, by default 1, and give the sum."},
     ReadIncrement},
    {{"get", "TABLE ROW", "Read a row."}, ReadGet},
    {{"scan", "TABLE [from=ROW] [to=ROW] [prefix=TEXT] [limit=N]", "Read rows in order, up to but not including `to`."},
     ReadScan},
    {{"script", "TABLE LUA [from=ROW] [to=ROW] [prefix=TEXT] [limit=N]",
      "Run Lua on each row, in the tablet servers. Quote it, as in 'count(\"rows\")', or give @FILE."},
     ReadScript},
    {{"delete", "TABLE ROW [COLUMN]", "Delete a row, or one of its cells."}, ReadDelete},
    {{"flush", "TABLE", "Write the table's memtables out as SSTables."}, ReadFlush},
    {{"compact", "TABLE", "Rewrite each of its tablets as one SSTable, without what was deleted."}, ReadCompact},
    {{"inject", "KIND [TARGET] [KEY=VALUE]...", "Start a fault, with the keys of [[fault]], and give its name."},
     ReadInject},
    {{"lift", "[FAULT]", "End the faults of that name or kind, or all, with their strikes to come."}, ReadLift},
};

}  // namespace

std::span<const Verb> Verbs() { return kVerbs; }

absl::StatusOr<Act> ReadStep(std::string_view command, Known& known) {
  ASSIGN_OR_RETURN(Words words, Split(command));
  const std::string name = words.empty() ? "" : words.front();
  Words names;
  for (const Verb& verb : kVerbs) {
    if (names.emplace_back(verb.usage.name) != name) continue;
    words.erase(words.begin());
    RETURN_IF_ERROR(verb.usage.Check(words));
    return verb.read(std::move(words), known);
  }
  return Unknown("step", name, names);
}

}  // namespace tabletop::steps
