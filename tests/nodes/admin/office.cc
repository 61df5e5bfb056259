#include "tests/nodes/admin/office.h"

#include "nodes/client/catalog.h"
#include "nodes/client/paths.h"

namespace tabletop::test {

roles::Settings Brisk() {
  roles::Settings settings;
  settings.lock.session_lease = 2s;
  settings.master.collection_period = 1s;
  return settings;
}

Office::Office(const roles::Settings& settings)
    : Cluster(settings),
      settings_(settings),
      files_(client().endpoint(), NamesOf(roles::Role::kFileMaster), {}, settings.files) {
  ActAs("");
}

std::vector<std::string> Office::NamesOf(roles::Role role) const {
  std::vector<std::string> names;
  for (const sim::Process* replica : ProcessesOf(role)) names.push_back(replica->full_name());
  return names;
}

client::Config Office::ConfigOf(std::string principal) const {
  return {NamesOf(roles::Role::kLock), settings_.lock, settings_.client, std::move(principal)};
}

void Office::ActAs(std::string principal) { user_.emplace(client().endpoint(), ConfigOf(std::move(principal))); }

absl::Status Office::Make(std::string table, client::TableSpec spec) {
  return Do(&client::Admin::CreateTable, std::move(table), std::move(spec));
}

absl::Status Office::Alter(std::string table, std::vector<client::Alteration> alterations) {
  return Do(&client::Admin::AlterTable, std::move(table), std::move(alterations));
}

absl::Status Office::Write(std::string_view table, std::string row, std::string value, std::string family) {
  RowChange change{.row = std::move(row), .mutations = {SetCell{std::move(family), "", 0, std::move(value)}}};
  return Await(process(), user_->Mutate(table, std::move(change), Deadline())).status();
}

absl::StatusOr<Office::Cells> Office::Read(std::string_view table, const std::vector<std::string>& rows) {
  Cells cells;
  for (const std::string& key : rows) {
    ASSIGN_OR_RETURN(const Row row, Await(process(), user_->ReadRow(table, key, {}, Deadline())));
    for (const Cell& cell : row.cells) cells.emplace(key + "/" + cell.family, cell.value);
  }
  return cells;
}

std::optional<std::vector<std::string>> Office::TabletsOf(TableId table) {
  std::vector<std::string> ends;
  client::Catalog catalog(client());
  const auto note = [&](const client::Descriptor& tablet) {
    if (tablet.table == table) ends.push_back(tablet.range.end);
  };
  if (!Await(process(), catalog.ForEach(client::Level::kUser, note)).ok()) return std::nullopt;
  return ends;
}

sim::Process& Office::Master() { return *simulator().FindProcess(elections_.entries().back().process->address()); }

void Office::LetCollect() { simulator().RunFor(3 * settings_.master.collection_period); }

std::set<std::string> Office::Files(std::string prefix) {
  const std::vector<files::FileInfo> found = Await(process(), files_.List(std::move(prefix))).value();
  std::set<std::string> paths;
  for (const files::FileInfo& file : found) paths.insert(file.path);
  return paths;
}

std::set<std::string> Office::UserSstables() {
  std::set<client::TabletId> system;
  for (const auto& load : loads_.entries()) {
    if (client::LevelOf(load.event.table) != client::Level::kUser) system.insert(load.event.tablet);
  }
  std::set<std::string> paths = Files(client::kSstableFiles);
  std::erase_if(paths,
                [&](const std::string& path) { return system.contains(client::SstableName::Parse(path)->tablet); });
  return paths;
}

bool Office::AnySstableHolds(std::string_view bytes) {
  return std::ranges::any_of(UserSstables(), [&](const std::string& path) {
    const std::shared_ptr<files::Reader> file = Await(process(), files_.Open(path)).value();
    return Await(process(), file->Read(0, file->size())).value().find(bytes) != std::string::npos;
  });
}

}  // namespace tabletop::test
