// `backup` and `restore`.
#include <fmt/core.h>

#include <filesystem>

#include "engine/console/text.h"
#include "nodes/backup/backup.h"
#include "nodes/host/security/private_files.h"
#include "nodes/host/tabletopd/command.h"
#include "nodes/host/tabletopd/display.h"

namespace tabletop::tabletopd {
namespace {

backup::Cluster ForBackups(Connection& connection) {
  return {connection.endpoint, connection.config.ForClient(), connection.files};
}

std::string Summarize(const backup::Summary& summary) {
  return fmt::format("backup {}, of {} UTC: {}, {}", summary.number, Dated(summary.taken),
                     Counted(std::ssize(summary.tables), "table"), Sized(summary.size));
}

// A missing parent is likelier a disk that is not mounted than a wish to have it made.
absl::Status MakeBackupDirectory(const std::string& directory) {
  const std::filesystem::path path(directory);
  const std::filesystem::path parent = (path.has_filename() ? path : path.parent_path()).parent_path();
  std::error_code error;
  if (parent.empty() || std::filesystem::exists(parent, error) || error)
    return security::MakePrivateDirectory(directory);
  return absl::NotFoundError(
      fmt::format("there is no directory {:?} to hold {:?}; mount its disk, or make it", parent.native(), directory));
}

// What both commands take.
class ShelfCommand : public ClusterCommand {
 protected:
  absl::Status ReadShared() {
    if (directory_.empty()) return absl::InvalidArgumentError("the directory's name is empty");
    return ReadOption({"--number", Bounded{&number_, 1, INT64_MAX}}, number_text_);
  }

  std::string directory_;
  std::vector<std::string> tables_;
  std::optional<std::string> number_text_;
  int64_t number_ = backup::kLatest;
};

class BackupCommand : public ShelfCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"DIRECTORY", &directory_, "Where the backups are kept; only what it lacks is copied"},
            {"--table NAME", &tables_, "Take only the tables given"},
            {"--keep N", &keep_text_, "Afterwards, remove each backup that N later ones can stand in for"},
            {"--list", &list_, "Just list the backups; this needs no cluster"},
            {"--verify", &verify_, "Just read all of a backup, and check it; this needs no cluster"},
            {"--number N", &number_text_, "With --verify: which backup; the latest by default"}};
  }

  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(ReadShared());
    RETURN_IF_ERROR(ReadOption({"--keep", Bounded{&keep_, 1, INT64_MAX}}, keep_text_));
    if ((list_ && verify_) || ((list_ || verify_) && (keep_text_ || !tables_.empty())) || (number_text_ && !verify_)) {
      return absl::InvalidArgumentError("those options do not go together; see tabletopd backup --help");
    }
    if (list_ || verify_) {
      return deployment::RunOnDirectory(directory_, host::DiskAccess::kRead, [&](Env& env) {
        return list_ ? List(env.disk(), console.out) : Verify(env.disk(), console.out);
      });
    }
    RETURN_IF_ERROR(Load().status());
    RETURN_IF_ERROR(MakeBackupDirectory(directory_));
    return Connect([&](Connection& connection) { return Take(connection, console.out); }, directory_,
                   host::DiskAccess::kWrite);
  }

  Task<absl::Status> Take(Connection& connection, std::ostream& out) const {
    Disk& disk = connection.env.disk();
    CO_ASSIGN_OR_RETURN(const backup::Summary summary, co_await backup::Take(ForBackups(connection), disk, tables_));
    out << fmt::format("Took and verified {}, of which {} is new.\n", Summarize(summary), Sized(summary.copied));
    if (!keep_text_) co_return absl::OkStatus();
    CO_ASSIGN_OR_RETURN(const backup::Pruned pruned, co_await backup::Prune(disk, keep_));
    out << "Removed " << Counted(static_cast<int64_t>(pruned.removed), "older backup") << ".\n";
    for (const uint64_t number : pruned.damaged) {
      out << fmt::format("Backup {0} is damaged, so it stands in for no other; --verify --number {0} says how.\n",
                         number);
    }
    co_return absl::OkStatus();
  }

  static Task<absl::Status> List(Disk& disk, std::ostream& out) {
    CO_ASSIGN_OR_RETURN(const std::vector<backup::Summary> summaries, co_await backup::List(disk));
    std::vector<std::vector<std::string>> rows = {{"NUMBER", "TAKEN", "SIZE", "NEW", "TABLES"}};
    for (const backup::Summary& summary : summaries) {
      if (summary.damaged) {
        rows.push_back({std::to_string(summary.number), "damaged", "", "", ""});
        continue;
      }
      std::vector<std::string> names(summary.tables.size());
      std::ranges::transform(summary.tables, names.begin(), Shown);
      rows.push_back({std::to_string(summary.number), Dated(summary.taken), Sized(summary.size), Sized(summary.copied),
                      Listed(names)});
    }
    PrintTable(out, rows);
    co_return absl::OkStatus();
  }

  Task<absl::Status> Verify(Disk& disk, std::ostream& out) const {
    CO_ASSIGN_OR_RETURN(const backup::Summary summary, co_await backup::Verify(disk, number_));
    out << "Verified " << Summarize(summary) << ".\n";
    co_return absl::OkStatus();
  }

  std::optional<std::string> keep_text_;
  int64_t keep_ = 0;
  bool list_ = false;
  bool verify_ = false;
};

class RestoreCommand : public ShelfCommand {
  std::vector<Argument> OwnArguments() override {
    return {{"DIRECTORY", &directory_, "Where the backups are kept"},
            {"--number N", &number_text_, "Which backup; the latest by default"},
            {"--table NAME", &tables_, "Restore only the tables given. The cluster must have none of those names"}};
  }

  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(ReadShared());
    const auto restore = [&](Connection& connection) -> Task<absl::Status> {
      CO_ASSIGN_OR_RETURN(const backup::Summary summary,
                          co_await backup::Restore(ForBackups(connection), connection.env.disk(), number_, tables_));
      console.out << "Restored from " << Summarize(summary) << ".\n";
      co_return absl::OkStatus();
    };
    return Connect(restore, directory_, host::DiskAccess::kRead);
  }
};

}  // namespace

std::unique_ptr<cli::Command> NewBackupCommand() { return std::make_unique<BackupCommand>(); }

std::unique_ptr<cli::Command> NewRestoreCommand() { return std::make_unique<RestoreCommand>(); }

}  // namespace tabletop::tabletopd
