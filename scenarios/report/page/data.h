// All that a report's page is told. web/data.js has the same shapes, with times as microseconds since power-on.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/fields.h"

namespace tabletop::page {

template <typename State>
struct Span {
  Time from;
  Time until;  // It is over by then.
  State state;
  TT_FIELDS(from, until, state);
};

// How some things stood through a run. It is exact at each multiple of `grain`, and at all times if that is zero.
template <typename State>
struct Track {
  Duration grain{};
  std::vector<Span<State>> spans;  // By `from`.
  TT_FIELDS(grain, spans);
};

struct Fault {
  uint64_t number = 0;
  std::string kind;
  std::string target;
  std::vector<uint32_t> machines;  // The first and last of each unbroken run of them.
  std::string victims;
  std::vector<std::string> held;
  TT_FIELDS(number, kind, target, machines, victims, held);
};

// A process that is not running, or with no `process`, a machine that has no power.
struct Down {
  uint32_t machine = 0;
  std::string process;
  TT_FIELDS(machine, process);
};

struct Leader {
  std::string process;  // "lock", "file-master" or "master".
  uint32_t machine = 0;
  TT_FIELDS(process, machine);
};

struct Floor {
  std::vector<std::vector<uint32_t>> racks;            // For each PDU, the sizes of its racks.
  std::map<std::string, std::vector<uint32_t>> seats;  // By the name of the process.
  Track<Fault> faults;
  Track<Down> down;
  Track<Leader> leaders;
  TT_FIELDS(racks, seats, faults, down, leaders);
};

// A tablet on a server. Its keys are quoted and cut short, and `low` and `high` are their ranks in its table.
struct Stay {
  uint64_t table = 0;
  std::string start;
  std::string end;
  uint32_t low = 0;
  uint32_t high = 0;
  uint32_t machine = 0;
  TT_FIELDS(table, start, end, low, high, machine);
};

struct Table {
  uint64_t id = 0;
  std::string name;
  uint32_t ranks = 1;  // That of its end.
  TT_FIELDS(id, name, ranks);
};

// From when a server's tablets of one level were left, until they were served again.
struct Recovery {
  uint32_t machine = 0;
  std::string level;
  bool unloaded = false;  // They were handed back in good order, so that there was nothing to fence or replay.
  bool finished = true;
  int64_t tablets = 0;
  uint64_t replayed = 0;
  // Its start, and then the ends of lease expiry, fencing, sealing, replay and reopening.
  std::vector<Time> marks;
  TT_FIELDS(machine, level, unloaded, finished, tablets, replayed, marks);
};

// How many chunks have no usable copy, only one, more but too few, and all that they should.
struct ChunkCounts {
  std::vector<int64_t> by_copies;
  TT_FIELDS(by_copies);
};

struct WeakChunk {
  uint64_t id = 0;
  std::string path;
  bool open = false;
  std::vector<uint32_t> usable;  // The machines of its copies.
  std::vector<uint32_t> unusable;
  TT_FIELDS(id, path, open, usable, unusable);

  bool operator==(const WeakChunk&) const = default;
};

// Columns with an entry for each interval of `width`.
struct Plots {
  Duration width{};
  std::map<std::string, std::vector<int64_t>> columns;
  TT_FIELDS(width, columns);
};

// An event, or the start or end of a process.
struct Happening {
  Time at;
  std::string process;
  std::string event;
  std::string fields;  // JSON.
  TT_FIELDS(at, process, event, fields);
};

struct Message {
  Time sent;
  std::vector<Time> arrived;  // None if it was lost, and several if it was repeated.
  std::string from;
  std::string to;
  std::string kind;  // "request", "reply", "error" or "one-way".
  std::string method;
  std::string call;
  ByteCount bytes = 0;
  std::string fields;  // JSON, abridged.
  std::string tie;     // Why it is taken to belong to the operation. See follower.h.
  TT_FIELDS(sent, arrived, from, to, kind, method, call, bytes, fields, tie);
};

struct Operation {
  int64_t client = 0;
  std::string process;
  bool sheltered = false;  // No fault reaches its client, whose messages are seen only as they arrive.
  std::string kind;
  std::string purpose;
  std::string row;  // This and the values are quoted.
  std::string value;
  std::string expected;
  std::string result;
  bool matched = false;
  Time start;
  Time end;
  std::string outcome;
  std::string error;
  std::string flaw;
  std::vector<std::string> reasons;  // For which it was picked.

  std::vector<Message> messages;
  int64_t omitted = 0;  // From the middle, just before messages[omitted_at].
  int64_t omitted_at = 0;
  std::vector<Happening> notes;
  TT_FIELDS(client, process, sheltered, kind, purpose, row, value, expected, result, matched, start, end, outcome,
            error, flaw, reasons, messages, omitted, omitted_at, notes);
};

// A fault that struck a machine on which a failure's subject depended.
struct Suspect {
  Span<Fault> fault;
  uint32_t machine = 0;
  bool direct = false;
  std::string role;  // Empty for one that only came shortly before the failure.
  TT_FIELDS(fault, machine, direct, role);
};

struct Exhibit {
  int64_t operation = 0;  // Its place in Data::operations.
  bool named = false;     // By the check.
  bool culprit = false;
  TT_FIELDS(operation, named, culprit);
};

struct Evidence {
  std::string check;
  std::optional<Time> at;             // None for a check that judges how the run ended.
  std::vector<std::string> subjects;  // `row "t/r1"`, `chunk 12`.
  std::vector<Suspect> suspects;      // The likeliest first.
  std::vector<Exhibit> exhibits;      // By start.
  std::vector<Happening> chain;
  bool thinned = false;  // Earlier events of some kinds were left out.
  TT_FIELDS(check, at, subjects, suspects, exhibits, chain, thinned);
};

struct Check {
  std::string name;
  bool passed = false;
  std::string detail;
  TT_FIELDS(name, passed, detail);
};

struct Summary {
  std::string description;
  std::string bug;
  std::string seed;
  std::string digest;
  std::string replay;
  std::string scenario;  // TOML.
  bool has_tables = false;
  bool has_files = false;
  Time serving;  // When the scenario's own clock starts.
  Time lifted;   // When its duration is over.
  Time end;
  int64_t ok = 0;
  int64_t failed = 0;
  int64_t unknown = 0;
  Duration p50{};
  Duration p99{};
  double availability = 1;
  Duration longest_outage{};
  int64_t strikes = 0;
  std::string budget_breach;
  bool repeated = true;  // The second run had the digest of the first.
  std::vector<Check> checks;
  std::map<std::string, int64_t> counters;
  std::map<std::string, std::string> fault_kinds;  // What each does.
  TT_FIELDS(description, bug, seed, digest, replay, scenario, has_tables, has_files, serving, lifted, end, ok, failed,
            unknown, p50, p99, availability, longest_outage, strikes, budget_breach, repeated, checks, counters,
            fault_kinds);
};

struct Data {
  Summary summary;
  Floor floor;
  Track<Table> tables;
  Track<Stay> stays;
  Track<ChunkCounts> chunk_counts;
  Track<WeakChunk> weak_chunks;
  Plots plots;
  std::vector<Span<std::string>> reactions;
  std::vector<Span<Duration>> disruptions;  // As clients met them, each with the longest wait for any one row.
  std::vector<Recovery> recoveries;
  std::vector<Operation> operations;
  std::vector<Evidence> evidence;
  TT_FIELDS(summary, floor, tables, stays, chunk_counts, weak_chunks, plots, reactions, disruptions, recoveries,
            operations, evidence);
};

}  // namespace tabletop::page
