#include "scenarios/workloads/kinds.h"

namespace tabletop::workloads {

std::vector<Kind>& Kinds() {
  static std::vector<Kind> kinds = {
      {"register", "reads and writes of one cell", NewRegister},
      {"compare-and-set", "reads, each followed by a write that depends on it", NewCompareAndSet},
      {"counter", "increments and reads", NewCounter},
      {"append", "appends and reads", NewAppend},
      {"multi-column", "reads and writes of many columns at once", NewMultiColumn},
      {"wide-row", "the same, with rows that are streamed in pieces", NewWideRow},
      {"batch", "writes of many rows at once", NewBatch},
      {"aggregate", "sums, minimums and maximums", NewAggregate},
      {"expiry", "versions that are collected as they grow old", NewExpiry},
      {"scan", "scans of rows that stay, among rows that come and go", NewScan},
      {"query", "filtered, reversed and limited reads of sets of rows", NewQuery},
      {"script", "Lua scripts that summarise rows, among rows that are rewritten", NewScript},
      {"queue", "rows added at one end, and deleted singly or by prefix at the other", NewQueue},
      {"administration", "creations, alterations, snapshots, restores and drops", NewAdministration},
      {"webtable", "crawls of pages, with versions and anchors", NewWebtable},
      {"ycsb-a", "50% reads, 50% updates", [] { return NewYcsb('a'); }},
      {"ycsb-b", "95% reads, 5% updates", [] { return NewYcsb('b'); }},
      {"ycsb-c", "only reads", [] { return NewYcsb('c'); }},
      {"ycsb-d", "95% reads of the latest rows, 5% inserts", [] { return NewYcsb('d'); }},
      {"ycsb-e", "95% short scans, 5% inserts", [] { return NewYcsb('e'); }},
      {"ycsb-f", "50% reads, 50% read-modify-writes", [] { return NewYcsb('f'); }},
      {"cell-register", "the lock cell's files: cached reads, writes, creations and removals", NewCellRegister},
      {"cell-locks", "exclusive and shared locks, with sequencers and lock-delay", NewCellLocks},
      {"cell-events", "the lock cell's notices, ephemeral files and access lists", NewCellEvents},
      {"record-append", "many clients append to shared files, and read them as they grow", NewRecordAppend},
      {"namespace", "files are made, renamed, copied, deleted and brought back", NewNamespace},
      {"replicated", "changes of every sort to one table, at both of two sites", NewReplicated},
  };
  return kinds;
}

}  // namespace tabletop::workloads
