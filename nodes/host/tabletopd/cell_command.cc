#include <fmt/core.h>

#include "nodes/host/tabletopd/command.h"
#include "nodes/host/tabletopd/display.h"

namespace tabletop::tabletopd {
namespace {

Task<absl::Status> ListCell(Connection& connection, std::string path, std::ostream& out) {
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  CO_ASSIGN_OR_RETURN(const lock::Listing listing, co_await connection.client.cell().List(path));
  if (listing.entries.empty() && path != "/")
    co_return absl::NotFoundError("there is no file at or below " + Quote(path));
  std::vector<std::vector<std::string>> rows = {{"BYTES", "GENERATION", "LOCKED BY", "PATH"}};
  for (const lock::Listing::Entry& entry : listing.entries) {
    const std::string_view slash = entry.name.empty() || path == "/" ? "" : "/";
    rows.push_back({std::to_string(entry.contents.size()), std::to_string(entry.generation),
                    entry.holder ? "session " + std::to_string(entry.holder.value) : "",
                    Shown(fmt::format("{}{}{}", path, slash, entry.name))});
  }
  PrintTable(out, rows);
  co_return absl::OkStatus();
}

Task<absl::Status> PrintNode(Connection& connection, std::string path, ContentsPrinter printer) {
  CO_ASSIGN_OR_RETURN(const lock::Node node, co_await connection.client.cell().Read(path));
  printer.Print(node.contents);
  printer.Finish();
  co_return absl::OkStatus();
}

class CellCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"ACTION", &action_, "ls, the files at and below PATH; or cat, a file's bytes"},
            {"PATH", &path_, "Like /servers"},
            {"--raw", &raw_, "With cat: print the bytes as they are, and not escaped"}};
  }

  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(CheckAction(action_, {"ls", "cat"}));
    if (!path_ && action_ != "ls") return absl::InvalidArgumentError("say which: tabletopd cell cat PATH");
    ASSIGN_OR_RETURN(const ContentsPrinter printer, ContentsPrinter::To(console.out, raw_));
    return Connect([&](Connection& connection) {
      if (action_ == "cat") return PrintNode(connection, *path_, printer);
      return ListCell(connection, path_.value_or("/"), console.out);
    });
  }

  std::string action_;
  std::optional<std::string> path_;
  bool raw_ = false;
};

}  // namespace

std::unique_ptr<cli::Command> NewCellCommand() { return std::make_unique<CellCommand>(); }

}  // namespace tabletop::tabletopd
