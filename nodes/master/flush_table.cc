#include "nodes/master/flush_table.h"

#include <set>

#include "nodes/client/catalog.h"
#include "nodes/client/upkeep_messages.h"

namespace tabletop::master {
namespace {

// A part of the table that was one tablet when the work began.
struct Stretch {
  KeyRange range;
  std::vector<client::Descriptor> pieces;
};

client::Descriptor ClippedTo(const KeyRange& range, client::Descriptor tablet) {
  tablet.range = tablet.range.Intersect(range);
  return client::Descriptor::Sharing(tablet.table, tablet.table_name, tablet.id, tablet);
}

// These only share out the work, so it is no matter if the scan misses some.
Task<std::vector<Stretch>> FindStretches(client::Client& client, TableId table) {
  std::set<std::string> ends;
  client::Catalog catalog(client);
  const absl::Status scanned = co_await catalog.ForEach(client::Level::kUser, [&](client::Descriptor tablet) {
    if (tablet.table == table && !tablet.range.end.empty()) ends.insert(std::move(tablet.range.end));
  });
  scanned.IgnoreError();
  std::vector<Stretch> stretches(1);
  for (const std::string& end : ends) {
    stretches.back().range.end = end;
    stretches.push_back({.range = {.start = end}});
  }
  co_return stretches;
}

Task<absl::Status> FlushStretch(client::Client& client, std::string_view name, TableId table, Flush kind,
                                Stretch& stretch) {
  Env& env = client.env();
  const bool major = kind == Flush::kMajor;
  for (KeyRange rest = stretch.range;;) {
    client::FlushRequest request{.row = rest.start, .major = major, .request = env.random().Next()};
    const Time deadline = env.Now() + (major ? 10min : 1min);
    CO_ASSIGN_OR_RETURN(const client::Descriptor tablet,
                        co_await client.CallOwner(name, request.row, request, deadline));
    if (tablet.table > table) co_return client::NoSuch("table", name);
    if (tablet.table < table) {  // The cached place was that of an earlier table of this name, which is being retired.
      co_await env.Sleep(50ms);
      continue;
    }
    if (!tablet.range.Contains(rest.start)) continue;  // It split before it was flushed.
    stretch.pieces.push_back(ClippedTo(rest, tablet));
    if (tablet.range.Covers(rest)) co_return absl::OkStatus();
    rest.start = tablet.range.end;
  }
}

Task<> KeepFirstError(absl::Status& first, Task<absl::Status> work) { first.Update(co_await work); }

}  // namespace

Task<absl::StatusOr<std::vector<client::Descriptor>>> FlushTable(client::Client& client, std::string name,
                                                                 TableId table, Flush kind) {
  const size_t at_once = kind == Flush::kMajor ? 8 : 64;
  std::vector<Stretch> stretches = co_await FindStretches(client, table);
  absl::Status status;
  Scope flushes(client.env());
  for (Stretch& stretch : stretches) {
    co_await flushes.Join(at_once - 1);
    CO_RETURN_IF_ERROR(status);
    flushes.Spawn(KeepFirstError(status, FlushStretch(client, name, table, kind, stretch)));
  }
  co_await flushes.Join();
  CO_RETURN_IF_ERROR(status);

  std::vector<client::Descriptor> pieces;
  for (Stretch& stretch : stretches) std::ranges::move(stretch.pieces, std::back_inserter(pieces));
  co_return pieces;
}

}  // namespace tabletop::master
