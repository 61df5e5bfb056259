#include "scenarios/runner/focus.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/paxos/events.h"
#include "faults/events.h"
#include "nodes/client/paths.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/events.h"
#include "nodes/lock/client/events.h"
#include "scenarios/runner/described.h"
#include "sim/simulator.h"

namespace tabletop::runner {
namespace {

constexpr size_t kMostOtherHosts = 8;

std::optional<uint64_t> SessionOfLog(std::string_view path) {
  const std::string_view logs = client::kLogFiles;
  return path.starts_with(logs) ? LeadingNumber(path.substr(logs.size())) : std::nullopt;
}

std::optional<uint64_t> TabletOfSstable(std::string_view path) {
  const std::string_view sstables = client::kSstableFiles;
  return path.starts_with(sstables) ? LeadingNumber(path.substr(sstables.size()), 16) : std::nullopt;
}

std::optional<uint64_t> SessionField(std::string_view fields) {
  if (const auto session = NumberField(fields, "session")) return session;
  if (const auto server = NumberField(fields, "server")) return server;
  return NumberField(AfterFieldName(fields, "server"), "id");
}

}  // namespace

Focus::Focus(Subjects subjects)
    : subjects_(std::move(subjects)),
      table_names_{{client::kRootTable, std::string(client::kRootName)},
                   {client::kMetadataTable, std::string(client::kMetadataName)}} {
  for (const std::string& path : subjects_.paths) {
    if (const auto session = SessionOfLog(path)) subjects_.sessions.insert(*session);
    if (const auto tablet = TabletOfSstable(path)) subjects_.tablets.insert(*tablet);
  }
}

// An event may bring a subject into being, or end it, so it is judged both before and after.
bool Focus::Observe(const sim::Process& process, const Event& event, std::string_view fields) {
  if (event.name().starts_with("fault.")) return BearsOnFault(event);
  const bool before = Bears(process, event, fields);
  census_.Observe(event);
  FollowTablets(process, event);
  FollowServers(process, event, fields);
  return before || Bears(process, event, fields);
}

void Focus::FollowTablets(const sim::Process& process, const Event& event) {
  const auto keep = [&](TableId table, client::TabletId id, Tablet tablet) {
    if (!table_names_.contains(table)) unnamed_[table][id] = tablet;
    if (Wants(table, id, tablet.range)) {
      tablets_[id] = std::move(tablet);
    } else {
      tablets_.erase(id);
    }
  };
  if (const auto* created = event.As<client::TableCreated>()) {
    table_names_[created->table] = created->name;
    for (const auto& [id, tablet] : unnamed_[created->table]) keep(created->table, id, tablet);
    unnamed_.erase(created->table);
  } else if (const auto* serving = event.As<client::TabletServing>()) {
    const auto known = tablets_.find(serving->tablet);
    if (known != tablets_.end() && (serving->recovered || !known->second.unloaded)) Retain(known->second.host);
    if (known != tablets_.end()) {
      std::erase_if(others_, [&](const Host& host) { return host.session == serving->server.value; });
    }
    keep(serving->table, serving->tablet, {serving->range, {serving->server.value, &process, process.starts()}});
    if (serving->table < client::kFirstUserTable) index_servers_[serving->tablet] = process.machine().index();
  } else if (const auto* failed = event.As<client::LoadFailed>()) {
    if (!tablets_.contains(failed->tablet)) keep(failed->table, failed->tablet, {failed->range});
  } else if (const auto* split = event.As<client::TabletSplit>()) {
    const auto whole = tablets_.find(split->tablet);
    if (whole == tablets_.end()) return;
    const Tablet was = whole->second;
    keep(split->table, split->left, {{was.range.start, split->key}, was.host});
    keep(split->table, split->tablet, {{split->key, was.range.end}, was.host});
  } else if (const auto* merged = event.As<client::TabletsMerged>()) {
    keep(merged->table, merged->tablet, {merged->range});
  } else if (const auto* stopped = event.As<client::TabletStopped>()) {
    if (tablets_.contains(stopped->tablet)) tablets_[stopped->tablet].unloaded = true;
  } else if (const auto* retired = event.As<client::TabletRetired>()) {
    tablets_.erase(retired->tablet);
    index_servers_.erase(retired->tablet);
  }
}

void Focus::FollowServers(const sim::Process& process, const Event& event, std::string_view fields) {
  const sim::MachineIndex here = process.machine().index();
  const bool named = subjects_.processes.contains(process.full_name());
  if (named) named_[here] = "is named in the finding";
  if (const auto group = TextField(fields, "group"); group && event.name().starts_with("paxos.")) {
    if (named) subjects_.groups.emplace(*group);
    if (!subjects_.groups.contains(*group)) return;
    voters_.insert(here);
    if (event.As<paxos::LeaderElected>() != nullptr) leaders_[std::string(*group)] = here;
  } else if (const auto* held = event.As<lock::LeaseHeld>()) {
    if (named) subjects_.sessions.insert(held->session.value);
    if (subjects_.sessions.contains(held->session.value)) named_.emplace(here, "owned the session");
  } else if (const auto* assigned = event.As<client::TabletAssigned>()) {
    const sim::Process* owner = process.simulator().FindProcess(assigned->owner.address);
    if (owner != nullptr && HasTablet(assigned->tablet.value))
      Retain({assigned->owner.id.value, owner, owner->starts()});
  } else if (const auto* repaired = event.As<files::ChunkRepaired>()) {
    if (!subjects_.chunks.contains(repaired->chunk.value)) return;
    named_.emplace(process.simulator().FindProcess(repaired->to)->machine().index(), "held a replica of the chunk");
  } else if (event.As<client::MasterElected>() != nullptr) {
    master_ = here;
  }
}

void Focus::Retain(Host host) {
  if (host.process == nullptr) return;
  others_.push_back(host);
  if (others_.size() > kMostOtherHosts) others_.pop_front();
}

bool Focus::Bears(const sim::Process& process, const Event& event, std::string_view fields) {
  if (const auto tablet = NumberField(fields, "tablet")) {
    return HasTablet(*tablet) || HasTablet(NumberField(fields, "left").value_or(0));
  }
  if (const auto chunk = NumberField(fields, "chunk")) return HasChunk(*chunk);
  auto path = TextField(fields, "path");
  if (!path) path = TextField(fields, "lock");
  if (path && HasPath(*path)) return true;
  if (const auto session = SessionField(fields)) return HasSession(*session);
  if (path) return false;
  const auto group = TextField(fields, "group");
  if (group && subjects_.groups.contains(*group) && !event.name().starts_with("paxos.slot-")) return true;
  return Concerns(process);
}

bool Focus::BearsOnFault(const Event& event) {
  if (const auto* struck = event.As<faults::FaultStruck>()) {
    const auto hit = [&](const Support& support) { return std::ranges::count(struck->machines, support.machine) > 0; };
    return std::ranges::any_of(Supports(), hit) && strikes_.insert(struck->strike).second;
  }
  if (const auto* lifted = event.As<faults::FaultLifted>()) return strikes_.erase(lifted->strike) > 0;
  const auto* damaged = event.As<faults::FileDamaged>();
  if (damaged == nullptr) return true;
  const std::optional<files::ChunkId> chunk = files::ParseReplicaName(damaged->file);
  return chunk ? HasChunk(chunk->value) : subjects_.processes.contains(damaged->process);
}

bool Focus::Concerns(const sim::Process& process) const {
  // A process that has just ended still has the number of its last run.
  const auto is = [&](const Host& host) { return host.process == &process && host.run == process.starts(); };
  return subjects_.processes.contains(process.full_name()) || std::ranges::any_of(others_, is) ||
         std::ranges::any_of(tablets_, [&](const auto& entry) { return is(entry.second.host); });
}

std::vector<Focus::Support> Focus::Supports() const {
  std::vector<Support> supports;
  for (const auto& [id, tablet] : tablets_) {
    if (tablet.host.alive()) supports.push_back({tablet.host.process->machine().index(), true, "served the tablet"});
  }
  for (const auto& [machine, role] : named_) supports.push_back({machine, true, role});
  for (const auto& [group, machine] : leaders_) supports.push_back({machine, true, "led the Paxos group"});
  for (const Host& host : others_) {
    if (host.alive()) supports.push_back({host.process->machine().index(), true, "had been given the tablet"});
  }
  const auto add_replicas = [&](files::ChunkId id, bool direct, std::string_view role) {
    const auto chunk = census_.chunks().find(id);
    if (chunk == census_.chunks().end()) return;
    for (const files::Server& server : chunk->second.chain) supports.push_back({server.location.machine, direct, role});
  };
  for (const uint64_t chunk : subjects_.chunks) add_replicas({chunk}, true, "held a replica of the chunk");

  for (const std::string& folder : Folders()) {
    const auto& all = census_.files();
    for (auto file = all.lower_bound(folder); file != all.end() && file->first.starts_with(folder); ++file) {
      const char* role = SessionOfLog(folder) ? "held a replica of the log" : "held a replica of one of its files";
      for (const files::ChunkId chunk : file->second.chunks) add_replicas(chunk, false, role);
    }
  }
  for (const sim::MachineIndex voter : voters_) supports.push_back({voter, false, "had a seat in the Paxos group"});
  if (tablets_.empty()) return supports;
  if (master_) supports.push_back({*master_, false, "ran the master"});
  for (const auto& [id, machine] : index_servers_) supports.push_back({machine, false, "served METADATA or its root"});
  return supports;
}

// Where the subjects' files are.
std::vector<std::string> Focus::Folders() const {
  std::vector<std::string> folders(subjects_.paths.begin(), subjects_.paths.end());
  for (const auto& [id, tablet] : tablets_) {
    folders.push_back(fmt::format("{}{}/", client::kLogFiles, tablet.host.session));
    folders.push_back(fmt::format("{}{:016x}/", client::kSstableFiles, id.value));
  }
  return folders;
}

bool Focus::Wants(TableId table, client::TabletId tablet, const KeyRange& range) const {
  const auto name = table_names_.find(table);
  return subjects_.tablets.contains(tablet.value) || std::ranges::any_of(subjects_.rows, [&](const RowName& row) {
           if (!range.Contains(row.key)) return false;
           if (row.table.empty()) return table >= client::kFirstUserTable;
           return row.table == std::to_string(table.value) || (name != table_names_.end() && row.table == name->second);
         });
}

bool Focus::HasTablet(uint64_t tablet) const {
  return subjects_.tablets.contains(tablet) || tablets_.contains({tablet});
}

bool Focus::HasSession(uint64_t session) const {
  return subjects_.sessions.contains(session) || std::ranges::count(others_, session, &Host::session) > 0 ||
         std::ranges::any_of(tablets_, [&](const auto& entry) { return entry.second.host.session == session; });
}

bool Focus::HasPath(std::string_view path) const {
  if (subjects_.paths.contains(path)) return true;
  if (const auto session = SessionOfLog(path)) return HasSession(*session);
  return HasTablet(TabletOfSstable(path).value_or(0));
}

bool Focus::HasChunk(uint64_t chunk) const {
  const auto known = census_.chunks().find({chunk});
  return subjects_.chunks.contains(chunk) || (known != census_.chunks().end() && HasPath(known->second.path));
}

}  // namespace tabletop::runner
