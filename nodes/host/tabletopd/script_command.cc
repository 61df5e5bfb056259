#include <fmt/core.h>

#include "engine/console/text.h"
#include "engine/console/word.h"
#include "engine/script/source.h"
#include "nodes/client/script_scanner.h"
#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {
namespace {

class ScriptCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"TABLE", &table_, "PROJECT.INSTANCE.TABLE, if it was made through a gateway"},
            {"FILE", &path_, "The script, in Lua; - for standard input"},
            {"--from ROW", &from_, "The first row"},
            {"--to ROW", &to_, "The row to stop before"},
            {"--prefix TEXT", &prefix_, "Only the rows whose keys begin so"},
            {"--family NAME", &families_, "A family to read; by default, all"},
            {"--versions N", &versions_, "How many of each column to read; by default, all"},
            {"--as PRINCIPAL", &principal_, "Whom access lists are to take you for"},
            {"--instructions N", &instructions_, "The limit for one row; by default, 20000000"},
            {"--memory SIZE", &memory_, "Likewise; by default, 64MiB"}};
  }

  absl::Status Run(const Console& console) override {
    ASSIGN_OR_RETURN(const client::ScriptQuery query, ReadQuery());
    return Connect([&](Connection& connection) { return Scan(connection, query, console); });
  }

  absl::StatusOr<client::ScriptQuery> ReadQuery() const {
    const KeyRange between{from_.value_or(""), to_.value_or("")};
    RETURN_IF_ERROR(Validate(RowSet::Of(between)));
    client::ScriptQuery query{.table = table_,
                              .range = between.Intersect(KeyRange::OfPrefix(prefix_.value_or(""))),
                              .options = {.families = families_}};
    int64_t versions = 0;
    RETURN_IF_ERROR(ReadOption({"--versions", Bounded{&versions, 1, INT32_MAX}}, versions_));
    query.options.max_versions = versions;

    script::Script& script = query.script;
    RETURN_IF_ERROR(
        ReadOption({"--instructions", Bounded{&script.instructions, 1, script::kMaxInstructions}}, instructions_));
    RETURN_IF_ERROR(ReadOption({"--memory", Bounded{&script.memory, kKiB, script::kMaxMemory}}, memory_));
    ASSIGN_OR_RETURN(script.source, script::ReadSource(path_));
    const absl::Status compiled = Validate(script);
    if (!compiled.ok()) return absl::InvalidArgumentError(fmt::format("{}: {}", path_, MessageOf(compiled)));
    return query;
  }

  Task<absl::Status> Scan(Connection& connection, client::ScriptQuery query, const Console& console) const {
    CO_RETURN_IF_ERROR((co_await DescribeTable(connection, table_, connection.env.Now() + kStepLimit)).status());
    client::Config config = connection.config.ForClient();
    config.principal = principal_.value_or(config.principal);
    client::Client reader(connection.endpoint, config);

    client::ScriptScanner scanner(reader, std::move(query));
    while (!scanner.done()) {
      const absl::StatusOr<std::vector<Row>> rows = co_await scanner.Next(connection.env.Now() + kStepLimit);
      if (!rows.ok()) co_return WithHint(rows.status());
      for (const Row& row : *rows) {
        for (const Cell& cell : row.cells) {
          console.out << AsWord(row.key) << ' ' << AsWord(cell.family + ":" + cell.qualifier) << " = "
                      << AsWord(cell.value) << '\n';
        }
      }
    }
    for (const std::string& line : scanner.summary().Lines(AsWord)) console.out << line << '\n';
    console.out.flush();
    console.err << "Read " << Counted(static_cast<int64_t>(scanner.rows_read()), "row") << ".\n";
    co_return absl::OkStatus();
  }

  absl::Status WithHint(absl::Status error) const {
    if (!absl::IsPermissionDenied(error) || principal_) return error;
    return absl::PermissionDeniedError(
        fmt::format("{}, or you can name a reader with --as PRINCIPAL", MessageOf(error)));
  }

  static constexpr Duration kStepLimit = 2min;

  std::string table_;
  std::string path_;
  std::optional<std::string> from_;
  std::optional<std::string> to_;
  std::optional<std::string> prefix_;
  std::vector<std::string> families_;
  std::optional<std::string> versions_;
  std::optional<std::string> principal_;
  std::optional<std::string> instructions_;
  std::optional<std::string> memory_;
};

}  // namespace

std::unique_ptr<cli::Command> NewScriptCommand() { return std::make_unique<ScriptCommand>(); }

}  // namespace tabletop::tabletopd
