// Looks at tablets, files and chunks.
#include <fmt/format.h>

#include <algorithm>

#include "engine/console/text.h"
#include "engine/storage/bloom_filter.h"
#include "engine/storage/section.h"
#include "nodes/client/paths.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "scenarios/shell/commands.h"
#include "scenarios/shell/excavation.h"
#include "scenarios/shell/layout.h"

namespace tabletop::shell {
namespace {

using client::Descriptor;
using steps::Spell;

constexpr size_t kMostEntries = 20;
constexpr size_t kMostTablets = 8;
constexpr size_t kLongestValue = 40;

std::string SpellRange(const KeyRange& range) {
  return fmt::format("[{}, {})", range.start.empty() ? "-inf" : Spell(range.start),
                     range.end.empty() ? "+inf" : Spell(range.end));
}

std::string SpellValue(std::string_view value) {
  if (value.size() <= kLongestValue) return Spell(value);
  return fmt::format("{}... ({})", Spell(value.substr(0, kLongestValue)), Counted(std::ssize(value), "byte"));
}

std::string OwnerOf(const Descriptor& tablet, Session& session) {
  const sim::Process* owner = session.experiment().simulator().FindProcess(tablet.owner.address);
  if (owner == nullptr) return "nobody";
  if (owner->running() && session.survey().leases().Find(tablet.owner.id) == nullptr)
    return owner->full_name() + " (gone)";
  return tablet.claimed ? NameAndState(*owner) : NameAndState(*owner) + " (unclaimed)";
}

// The tablets of the table that the first argument names, or of all; with a second, the one that has that row.
absl::StatusOr<std::vector<Descriptor>> ChooseTablets(Session& session, Excavation& site, const Words& arguments) {
  if (!session.experiment().scenario().cluster.has_tables()) return steps::Mistake("this cluster runs without tables");
  if (arguments.empty()) return site.Descriptors();
  const std::string& name = arguments[0];
  using enum client::Level;
  ASSIGN_OR_RETURN(std::vector<Descriptor> tablets, site.Descriptors(name == client::kRootName       ? kRoot
                                                                     : name == client::kMetadataName ? kMetadata
                                                                                                     : kUser));
  std::set<std::string> names;
  for (const Descriptor& tablet : tablets) names.insert(tablet.table_name);
  if (!names.contains(name)) return steps::Unknown("table", name, {names.begin(), names.end()});
  std::erase_if(tablets, [&](const Descriptor& tablet) {
    return tablet.table_name != name || (arguments.size() > 1 && !tablet.range.Contains(arguments[1]));
  });
  return tablets;
}

Output ShowMetadata(Context& context, Words arguments) {
  Session& session = context.session;
  Excavation site(session.experiment().simulator(), session.survey());
  ASSIGN_OR_RETURN(const std::vector<Descriptor> tablets, ChooseTablets(session, site, arguments));
  Grid grid({"table", "rows", "server", "epoch", "sstables", "logs"});
  for (const Descriptor& tablet : tablets) {
    Words logs;
    for (const client::RedoPoint& redo : tablet.redo) logs.push_back(client::LogDirectory(redo.log));
    grid.Add({tablet.table_name, SpellRange(tablet.range), OwnerOf(tablet, session),
              tablet.epoch ? std::to_string(tablet.epoch.value) : "-", std::to_string(tablet.OwnSstables().size()),
              fmt::to_string(fmt::join(logs, " ")), tablet.trouble});
  }
  return grid.Format();
}

// The parts of one tablet. With a row, they show only its entries.
struct TabletView {
  Session& session;
  Excavation& site;
  const Descriptor& tablet;
  std::optional<std::string> row;

  std::string FamilyName(FamilyId id) const {
    if (client::LevelOf(tablet.table) != client::Level::kUser) return std::string(client::kTabletFamily);
    const auto& tables = session.experiment().performer().known().tables;
    const auto table = tables.find(tablet.table_name);
    const bool known = table != tables.end() && id.value <= table->second.families.size();
    return known ? table->second.families[id.value - 1] : fmt::format("family-{}", id.value);
  }

  Words CellsOf(const storage::Entry& entry) const {
    const storage::Key& key = entry.key;
    if (key.kind == storage::Kind::kRowTombstone) return {Spell(key.row), "(row)", "tombstone"};
    if (key.kind == storage::Kind::kFamilyTombstone) return {Spell(key.row), FamilyName(key.family), "tombstone"};
    const std::string column = steps::Column{FamilyName(key.family), std::string(key.qualifier)}.Name();
    if (key.kind == storage::Kind::kColumnTombstone) return {Spell(key.row), column, "tombstone"};
    return {Spell(key.row), column, "= " + SpellValue(entry.value), fmt::format("@{}", key.timestamp)};
  }

  Output Entries(storage::Layers layers) const {
    layers.range = row ? KeyRange::OfRow(*row) : tablet.range;
    Grid grid({}, kMostEntries);
    RETURN_IF_ERROR(Excavation::Walk(layers, [&](const storage::Entry& entry) { grid.Add(CellsOf(entry)); }));
    return grid.Format(row ? "nothing for this row" : "empty", "    ");
  }

  Output Memtable() const {
    ASSIGN_OR_RETURN(auto memtable, site.RebuildMemtable(tablet));
    Words points;
    for (const client::RedoPoint& redo : tablet.redo) {
      points.push_back(fmt::format("{} from byte {}", client::SegmentName{redo.log, redo.position.segment}.Path(),
                                   redo.position.offset));
    }
    ASSIGN_OR_RETURN(const std::string entries, Entries({.memtables = {std::move(memtable)}}));
    return fmt::format("  memtable{}{}\n{}", points.empty() ? "" : ", logged in ", Listed(points), entries);
  }

  Output Sstable(const client::SstableRef& ref) const {
    ASSIGN_OR_RETURN(const storage::SstableRef opened, site.OpenSstable(ref));
    const storage::Sstable& file = *opened.sstable;
    std::string heading =
        fmt::format("{}, {}, {}", Counted(file.file_size(), "byte"), Counted(file.directory().cells, "cell"),
                    Counted(file.directory().tombstones, "tombstone"));
    if (row) {
      const auto may_hold = [&](const auto& section) { return section->MayHold(storage::HashRow(*row)); };
      heading += std::ranges::any_of(file.sections(), may_hold) ? "; Bloom filter: maybe" : "; Bloom filter: no";
    }
    ASSIGN_OR_RETURN(const std::string entries, Entries({.sstables = {opened}}));
    return heading + "\n" + entries;
  }

  // Newest first, as a read meets them. One that is lost does not hide the others.
  std::string Sstables() const {
    std::string text;
    for (const client::SstableRef& ref : tablet.OwnSstables()) {
      const Output shown = Sstable(ref);
      text.insert(
          0, fmt::format("  SSTable {}: {}", ref.path, shown.value_or(fmt::format("{}\n", MessageOf(shown.status())))));
    }
    return text.empty() ? "  no SSTables\n" : text;
  }
};

template <bool WithMemtable, bool WithSstables>
Output ShowTablets(Context& context, Words arguments) {
  Session& session = context.session;
  Excavation site(session.experiment().simulator(), session.survey());
  ASSIGN_OR_RETURN(const std::vector<Descriptor> tablets, ChooseTablets(session, site, arguments));
  std::string text;
  for (const Descriptor& tablet : std::span(tablets).first(std::min(tablets.size(), kMostTablets))) {
    const TabletView view{session, site, tablet, arguments.size() > 1 ? std::optional(arguments[1]) : std::nullopt};
    text +=
        fmt::format("tablet {} of {}, on {}\n", SpellRange(tablet.range), tablet.table_name, OwnerOf(tablet, session));
    if (WithMemtable) {
      const Output memtable = view.Memtable();
      text += memtable.value_or(fmt::format("  memtable: {}\n", MessageOf(memtable.status())));
    }
    if (WithSstables) text += view.Sstables();
  }
  if (tablets.size() > kMostTablets)
    text += fmt::format("and {} more; name a row to see its tablet\n", tablets.size() - kMostTablets);
  return text;
}

// A path has a text if it holds it anywhere, so that `user` finds the logs of users' tablets.
bool PathHas(const std::string& path, const Words& arguments) {
  return arguments.empty() || path.find(arguments[0]) != std::string::npos;
}

Output ShowFiles(Context& context, Words arguments) {
  Grid grid({"file", "chunks", "size"});
  for (const auto& [path, file] : context.session.survey().census().files()) {
    if (!PathHas(path, arguments)) continue;
    grid.Add({Spell(path), std::to_string(file.chunks.size()), file.size ? Counted(*file.size, "byte") : "open"});
  }
  return grid.Format("no such file");
}

std::string HealthOf(const checks::Replica& replica, files::ChunkId id, const files::Census::Chunk& chunk) {
  const files::ReplicaScan scan = files::ScanReplica(id, replica.file->ReadDurable());
  const files::Contents contents = scan.index.contents();
  const char* flaw = replica.file->damaged()                           ? ", damaged"
                     : chunk.sealed && !contents.Covers(*chunk.sealed) ? ", stale"
                                                                       : "";
  return Counted(contents.length, "byte") + flaw;
}

Output ShowChunks(Context& context, Words arguments) {
  const files::Census& census = context.session.survey().census();
  auto replicas = checks::FindReplicas(context.session.experiment().simulator());
  Grid grid({"file", "chunk", "state", "replica", "pdu", "rack", "on its disk"});
  for (const auto& [path, file] : census.files()) {
    if (!PathHas(path, arguments)) continue;
    if (file.chunks.empty()) grid.Add({Spell(path), "none"});
    for (const files::ChunkId id : file.chunks) {
      const files::Census::Chunk& chunk = census.chunks().at(id);
      Words cells = {Spell(path), std::to_string(id.value),
                     chunk.sealed ? "sealed at " + Grouped(chunk.sealed->length) : "open"};
      if (replicas[id].empty()) grid.Add({cells[0], cells[1], cells[2], "none"});
      for (const checks::Replica& replica : replicas[id]) {
        const Location& place = replica.holder->machine().location();
        cells.insert(cells.end(), {NameAndState(*replica.holder), std::to_string(place.pdu), std::to_string(place.rack),
                                   HealthOf(replica, id, chunk)});
        grid.Add(std::exchange(cells, Words(3)));
      }
    }
  }
  return grid.Format("no such file");
}

constexpr Command kStorageViews[] = {
    {{"metadata", "[TABLE] [ROW]", "Each tablet's rows, server, epoch, SSTables and logs."}, ShowMetadata},
    {{"tablet", "TABLE [ROW]", "The memtables and SSTables of a table, or what they hold of one row."},
     ShowTablets<true, true>},
    {{"memtable", "TABLE [ROW]", "Only the memtables, as the commit logs give them."}, ShowTablets<true, false>},
    {{"sstables", "TABLE [ROW]", "Only the SSTables, and what their Bloom filters say of the row."},
     ShowTablets<false, true>},
    {{"files", "[PATH]", "The file service's files whose paths have that text."}, ShowFiles},
    {{"chunks", "[PATH]", "Their chunks, with the place and health of each replica."}, ShowChunks},
};

}  // namespace

std::span<const Command> StorageViews() { return kStorageViews; }

}  // namespace tabletop::shell
