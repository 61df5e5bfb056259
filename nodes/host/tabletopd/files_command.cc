#include <fmt/format.h>

#include "nodes/files/client/operator.h"
#include "nodes/host/tabletopd/audit.h"
#include "nodes/host/tabletopd/display.h"

namespace tabletop::tabletopd {
namespace {

Task<absl::Status> ListFiles(Connection& connection, std::string prefix, std::ostream& out) {
  CO_ASSIGN_OR_RETURN(const std::vector<files::FileInfo> listing, co_await connection.files.List(prefix));
  if (listing.empty() && !prefix.empty()) co_return absl::NotFoundError("no file's path starts with " + Quote(prefix));
  std::vector<std::vector<std::string>> rows = {{"BYTES", "STATE", "REPLICAS", "PATH"}};
  for (const files::FileInfo& file : listing) {
    rows.push_back(
        {std::to_string(file.size), file.sealed ? "sealed" : "open", std::to_string(file.replicas), Shown(file.path)});
  }
  PrintTable(out, rows);
  co_return absl::OkStatus();
}

Task<absl::Status> ListChunks(Connection& connection, std::string path, std::ostream& out) {
  constexpr std::string_view kFitnessNotes[] = {"", " (leaving)", " (stale)", " (unknown)", " (away)"};
  CO_ASSIGN_OR_RETURN(const files::FileHealth health, co_await files::Operator(connection.files).Inspect(path));
  std::vector<std::vector<std::string>> rows = {{"CHUNK", "BYTES", "REPLICAS"}};
  for (const files::ChunkHealth& chunk : health.chunks) {
    std::vector<std::string> holders;
    holders.reserve(chunk.holders.size());
    for (const files::Holder& holder : chunk.holders) {
      holders.push_back(
          MachineAt(connection.cluster, holder.server).append(kFitnessNotes[static_cast<size_t>(holder.fitness)]));
    }
    rows.push_back({std::to_string(chunk.chunk.value), chunk.open ? "open" : std::to_string(chunk.contents.length),
                    fmt::to_string(fmt::join(holders, ", "))});
  }
  PrintTable(out, rows);
  co_return absl::OkStatus();
}

Task<absl::Status> PrintFile(Connection& connection, std::string path, ContentsPrinter printer) {
  CO_ASSIGN_OR_RETURN(const std::shared_ptr<files::Reader> reader, co_await connection.files.Open(path));
  for (ByteCount offset = 0; offset < reader->size(); offset += kMiB) {
    CO_ASSIGN_OR_RETURN(const std::string bytes,
                        co_await reader->Read(offset, std::min(kMiB, reader->size() - offset)));
    printer.Print(bytes);
  }
  printer.Finish();
  co_return absl::OkStatus();
}

class FilesCommand : public ClusterCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"ACTION", &action_, "ls, the files whose paths start with PATH; stat, a file's chunks; or cat, its bytes"},
            {"PATH", &path_, "Like /sstables/"},
            {"--raw", &raw_, "With cat: print the bytes as they are, and not escaped"}};
  }

  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(CheckAction(action_, {"ls", "stat", "cat"}));
    if (!path_ && action_ != "ls") return absl::InvalidArgumentError("say which: tabletopd files " + action_ + " PATH");
    ASSIGN_OR_RETURN(const ContentsPrinter printer, ContentsPrinter::To(console.out, raw_));
    return Connect([&](Connection& connection) {
      if (action_ == "cat") return PrintFile(connection, *path_, printer);
      return (action_ == "ls" ? ListFiles : ListChunks)(connection, path_.value_or(""), console.out);
    });
  }

  std::string action_;
  std::optional<std::string> path_;
  bool raw_ = false;
};

}  // namespace

std::unique_ptr<cli::Command> NewFilesCommand() { return std::make_unique<FilesCommand>(); }

}  // namespace tabletop::tabletopd
