#include "nodes/replication/ferry.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/model/limits.h"
#include "engine/runtime/seam.h"
#include "nodes/client/directory.h"
#include "nodes/replication/events.h"

namespace tabletop::replication {
namespace {

constexpr Duration kRoundPeriod = 2s;   // Of looking for tables, and telling their lag.
constexpr Duration kLongestWait = 10s;  // For a tablet's news.
constexpr Duration kPause = 250ms;      // Between a tablet's shipments, so that each has more in it.
constexpr int64_t kShipmentsAtOnce = 32;
constexpr uint64_t kLanesAhead = 32;  // Opened at once beyond a tablet that does not answer.

// Where the first few tablets end that `index` describes in `keys`. They need have no servers.
Task<absl::StatusOr<std::vector<std::string>>> ReadEnds(client::Client& client, std::string_view index, KeyRange keys) {
  const filters::ColumnRange not_retired{std::string(client::kTabletFamily),
                                         ByteRange::Only(std::string(client::kDescriptorColumn))};
  client::Scanner scanner(client, std::string(index), std::move(keys), {.filter = Filter{not_retired}}, kLanesAhead);
  CO_ASSIGN_OR_RETURN(const std::vector<Row> rows, co_await scanner.Next(client.env().Now() + kDeliveryPatience));
  std::vector<std::string> ends;
  for (const Row& row : rows) {
    CO_ASSIGN_OR_RETURN(client::Descriptor tablet, client::DecodeDescriptor(row));
    ends.push_back(std::move(tablet.range.end));
  }
  co_return ends;
}

// Ships one table, with a lane for each tablet. A lane opens the next, so together they follow splits and merges.
class Route {
 public:
  Route(client::Client& source, std::string table, TableId id, LinkId link, const Carrier& carrier)
      : source_(source), env_(source.env()), table_(std::move(table)), id_(id), link_(link), carrier_(carrier) {
    Open("");
  }

  void TellLag() {
    Duration lag{};
    for (const auto& [start, waiting_since] : lanes_) {
      if (waiting_since) lag = std::max(lag, env_.Now() - *waiting_since);
    }
    Tell(lag);
  }

  void Tell(Duration lag) {
    if (std::exchange(told_, lag) != lag) env_.Emit(LagMeasured{table_, lag});
  }

 private:
  void Open(const std::string& start) {
    if (lanes_.try_emplace(start).second) scope_.Spawn(RunLane(start));
  }

  Task<> RunLane(std::string start) {
    StandingRequest request{.link = link_, .row = start};
    for (Duration pause = kPause;; co_await env_.Sleep(pause)) {
      const Time deadline = env_.Now() + request.wait + kDeliveryPatience;
      const auto tablet = co_await source_.CallOwner(table_, start, request, deadline, request.wait);
      absl::Status status = tablet.status();
      if (tablet.ok()) {
        if (!tablet->range.end.empty()) Open(tablet->range.end);
        if (tablet->range.start != start) {
          Probe<"replication.lane-merged">(env_);
          Open(tablet->range.start);
          lanes_.erase(start);
          co_return;
        }
        request.was_waiting = tablet->waiting_since != 0;
        lanes_[start] = request.was_waiting ? std::optional(env_.Now() - tablet->lag) : std::nullopt;
        request.wait = kLongestWait;
        if (tablet->news) status = co_await Ship(tablet->range, request.delivered);
      }
      if (!status.ok()) Complain(status);
      if (!tablet.ok() && !client::IsPermanent(tablet.status())) co_await OpenBeyond(start);
      pause = status.ok() ? kPause : std::min(2 * pause, kLongestWait);
    }
  }

  // A tablet that does not answer cannot say where it ends, so METADATA is asked. If that tablet of METADATA does not
  // answer either, the root says where the rows begin that others describe.
  Task<> OpenBeyond(const std::string& start) {
    const KeyRange keys = client::IndexRangeFrom(id_, start);
    if (const auto ends = co_await ReadEnds(source_, client::kMetadataName, keys); ends.ok()) {
      for (const std::string& end : *ends) Open(end);
      co_return;
    }
    const auto ends =
        co_await ReadEnds(source_, client::kRootName, client::IndexRangeFrom(client::kMetadataTable, keys.start));
    if (!ends.ok()) co_return;
    for (const std::string& end : *ends) {
      if (keys.Contains(end)) Open(end.substr(client::IndexKey(id_, "").size()));
    }
  }

  Task<absl::Status> Ship(const KeyRange& range, Frontier& delivered) {
    // After a failure, the rows that did get through wait for the rest.
    for (std::string row = delivered.FirstLeast(range);;) {
      const Semaphore::Permit turn = co_await shipping_.Acquire();
      CollectRequest request{.link = link_, .row = row, .delivered = delivered};
      CO_ASSIGN_OR_RETURN(Shipment shipment, co_await Collect(request));
      const KeyRange rows = shipment.rows;
      const uint64_t through = shipment.through;
      CO_RETURN_IF_ERROR(co_await carrier_(table_, std::move(shipment)));
      delivered.Raise(rows, through);
      if (rows.end.empty() || range.EndsBefore(rows.end)) co_return absl::OkStatus();
      row = rows.end;
    }
  }

  // A shipment's size is not known until it has come, so each try waits longer, until there is time for the largest.
  Task<absl::StatusOr<Shipment>> Collect(CollectRequest& request) {
    for (Duration work = 1s;; work *= 3) {
      auto shipment = co_await source_.CallOwner(table_, request.row, request, env_.Now() + work, work);
      if (!absl::IsDeadlineExceeded(shipment.status()) || work >= client::TimeFor(kMaxRowSize)) co_return shipment;
    }
  }

  void Complain(const absl::Status& status) {
    if (env_.Now() < quiet_until_) return;
    quiet_until_ = env_.Now() + 1min;
    env_.Emit(Stalled{table_, std::string(MessageOf(status))});
  }

  client::Client& source_;
  Env& env_;
  std::string table_;
  TableId id_;
  LinkId link_;
  const Carrier& carrier_;
  std::map<std::string, std::optional<Time>> lanes_;  // By their first rows: since when each tablet has been waiting.
  std::optional<Duration> told_;
  Time quiet_until_ = Time::min();
  Semaphore shipping_{env_, kShipmentsAtOnce};
  Scope scope_{env_};
};

}  // namespace

Task<> RunFerry(client::Client& source, std::string cluster, Carrier carrier) {
  std::map<LinkId, Route> routes;
  for (Env& env = source.env();; co_await env.Sleep(kRoundPeriod)) {
    for (auto& [link, route] : routes) route.TellLag();
    const absl::StatusOr<client::Directory> directory = co_await client::ReadDirectory(source.cell());
    if (!directory.ok()) continue;
    std::set<LinkId> paired;
    for (const client::Entry<client::TableInfo>& table : directory->tables) {
      if (!table.value || !table.value->peer || table.value->peer->cluster != cluster) continue;
      const LinkId link = table.value->peer->link;
      paired.insert(link);
      routes.try_emplace(link, source, table.name, table.value->id, link, carrier);
    }
    for (auto& [link, route] : routes) {
      if (!paired.contains(link)) route.Tell(0s);  // Or its last lag would stand for ever.
    }
    std::erase_if(routes, [&](const auto& route) { return !paired.contains(route.first); });
  }
}

Task<absl::Status> Deliver(client::Client& destination, std::string table, Shipment shipment) {
  const ByteCount size = codec::Measure(shipment);
  const ByteCount ahead = (kShipmentsAtOnce - 1) * std::min(size, kMiB);  // It may queue behind the other lanes'.
  const Duration work = client::TimeFor(size + ahead) + (shipment.lists ? 1s : 0s);
  const Time deadline = destination.env().Now() + kDeliveryPatience + work;
  DeliverRequest request{.shipment = std::move(shipment)};
  for (KeyRange& rows = request.shipment.rows;;) {
    CO_ASSIGN_OR_RETURN(DeliverRequest::Reply taken,
                        co_await destination.CallOwner(table, rows.start, request, deadline, work));
    if (taken.end == rows.end) co_return absl::OkStatus();
    Probe<"replication.shipment-divided">(destination.env());
    rows.start = std::move(taken.end);
    std::erase_if(request.shipment.edits, [&](const storage::RowEdit& edit) { return edit.row < rows.start; });
  }
}

}  // namespace tabletop::replication
