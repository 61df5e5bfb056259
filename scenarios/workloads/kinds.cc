#include "scenarios/workloads/kinds.h"

namespace tabletop::workloads {

std::vector<Kind>& Kinds() {
  static std::vector<Kind> kinds = {
      {"register", "reads and writes of one cell", NewRegister},
      {"compare-and-set", "reads, each followed by a write that depends on it", NewCompareAndSet},
      {"counter", "increments and reads", NewCounter},
      {"append", "appends and reads", NewAppend},
      {"multi-column", "reads and writes of many columns at once", NewMultiColumn},
      {"scan", "scans of rows that stay, among rows that come and go", NewScan},
      {"webtable", "crawls of pages, with versions and anchors", NewWebtable},
      {"ycsb-a", "50% reads, 50% updates", [] { return NewYcsb('a'); }},
      {"ycsb-b", "95% reads, 5% updates", [] { return NewYcsb('b'); }},
      {"ycsb-c", "only reads", [] { return NewYcsb('c'); }},
      {"ycsb-d", "95% reads of the latest rows, 5% inserts", [] { return NewYcsb('d'); }},
      {"ycsb-e", "95% short scans, 5% inserts", [] { return NewYcsb('e'); }},
      {"ycsb-f", "50% reads, 50% read-modify-writes", [] { return NewYcsb('f'); }},
  };
  return kinds;
}

}  // namespace tabletop::workloads
