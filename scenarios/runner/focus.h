// Which of a run's events bear on a row, or on some other object.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/client/events.h"
#include "nodes/files/client/census.h"
#include "scenarios/runner/row_name.h"
#include "sim/process.h"
#include "sim/topology.h"

namespace tabletop::runner {

struct Subjects {
  std::vector<RowName> rows;
  std::set<uint64_t> tablets;
  std::set<uint64_t> sessions;
  std::set<uint64_t> chunks;
  std::set<std::string, std::less<>> paths;      // Of files, in either service.
  std::set<std::string, std::less<>> processes;  // Full names.
  std::set<std::string, std::less<>> groups;     // Of Paxos.
};

// Follows its subjects through a run: from a row to the tablet that has it, from there to the tablet's server and
// files, and from those to the server's log and the files' chunks. It judges an event by the names of its fields, such
// as `tablet` and `chunk`, so a new kind of event needs no change here.
class Focus {
 public:
  // A machine that the subjects depend on.
  struct Support {
    sim::MachineIndex machine = 0;
    bool direct = false;
    std::string_view role;  // Completes "a machine that ...".
  };

  explicit Focus(Subjects subjects);

  // Takes every event in order, with its Describe(). Gives whether this one bears on the subjects.
  bool Observe(const sim::Process& process, const Event& event, std::string_view fields);
  // Whether the process is a subject, or serves one.
  bool Concerns(const sim::Process& process) const;
  // As things stand, the direct ones first.
  std::vector<Support> Supports() const;

 private:
  // One run of a process, as the owner of a session.
  struct Host {
    uint64_t session = 0;
    const sim::Process* process = nullptr;
    uint64_t run = 0;

    bool alive() const { return process != nullptr && process->running() && process->starts() == run; }
  };
  struct Tablet {
    KeyRange range;
    Host host;
    bool unloaded = false;
  };

  void FollowTablets(const sim::Process& process, const Event& event);
  void FollowServers(const sim::Process& process, const Event& event, std::string_view fields);
  void Retain(Host host);
  bool Bears(const sim::Process& process, const Event& event, std::string_view fields);
  bool BearsOnFault(const Event& event);
  bool Wants(TableId table, client::TabletId tablet, const KeyRange& range) const;
  bool HasTablet(uint64_t tablet) const;
  bool HasSession(uint64_t session) const;
  bool HasPath(std::string_view path) const;
  bool HasChunk(uint64_t chunk) const;
  std::vector<std::string> Folders() const;

  Subjects subjects_;
  files::Census census_;
  std::map<TableId, std::string> table_names_;
  std::map<client::TabletId, Tablet> tablets_;
  std::map<TableId, std::map<client::TabletId, Tablet>> unnamed_;  // Served before their table's name was told.
  std::deque<Host> others_;  // Those given one of the tablets, or that lost one without unloading it.
  std::map<sim::MachineIndex, std::string_view> named_;
  std::set<sim::MachineIndex> voters_;
  std::map<std::string, sim::MachineIndex> leaders_;  // By group.
  std::map<client::TabletId, sim::MachineIndex> index_servers_;
  std::optional<sim::MachineIndex> master_;
  std::set<uint64_t> strikes_;  // In force, on a support.
};

}  // namespace tabletop::runner
