#include <map>
#include <set>
#include <tuple>

#include "nodes/client/events.h"
#include "nodes/lock/client/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// No two servers that hold leases have a row open at once.
class OneServerPerRow : public Check {
 public:
  using Check::Check;

 private:
  struct Tenancy {
    client::ServerId server;
    client::TabletId tablet;
    TableId table;
    KeyRange range;
  };
  // By table, and then by the end of the range, with no end last.
  using Place = std::tuple<TableId, bool, std::string>;
  using Tenancies = std::multimap<Place, Tenancy>;

  void OnEvent(Time /*now*/, const sim::Process& process, const Event& event) override {
    if (const auto* serving = event.As<client::TabletServing>()) {
      servers_[process.address()].insert(serving->server);
      Add({serving->server, serving->tablet, serving->table, serving->range});
    } else if (const auto* stopped = event.As<client::TabletStopped>()) {
      Remove(stopped->server, stopped->tablet);
    } else if (const auto* split = event.As<client::TabletSplit>()) {
      const KeyRange whole = Remove(split->server, split->tablet);
      Add({split->server, split->left, split->table, {whole.start, split->key}});
      Add({split->server, split->tablet, split->table, {split->key, whole.end}});
    } else if (const auto* held = event.As<lock::LeaseHeld>()) {
      if (!scene().leases.Find(held->session)->lapsed || !by_server_.contains(held->session)) return;
      for (const auto& [tablet, entry] : by_server_[held->session]) LookForRival(entry->second);
    }
  }

  void OnProcessEnd(Time /*now*/, const sim::Process& process, std::string_view /*reason*/) override {
    for (const client::ServerId server : servers_[process.address()]) {
      for (const auto& [tablet, entry] : by_server_[server]) tenancies_.erase(entry);
      by_server_.erase(server);
    }
    servers_.erase(process.address());
  }

  void Add(const Tenancy& tenancy) {
    Remove(tenancy.server, tenancy.tablet);
    LookForRival(tenancy);
    by_server_[tenancy.server][tenancy.tablet] =
        tenancies_.emplace(Place(tenancy.table, tenancy.range.end.empty(), tenancy.range.end), tenancy);
  }

  KeyRange Remove(client::ServerId server, client::TabletId tablet) {
    const auto removed = by_server_[server].extract(tablet);
    return removed ? tenancies_.extract(removed.mapped()).mapped().range : KeyRange();
  }

  // The tenancies that count do not overlap, so only the first that ends after this one starts can be a rival.
  void LookForRival(const Tenancy& tenancy) {
    const Leases::Lease* own = scene().leases.Held(tenancy.server);
    if (own == nullptr) return;
    auto next = tenancies_.upper_bound({tenancy.table, false, tenancy.range.start});
    for (; next != tenancies_.end() && next->second.table == tenancy.table; ++next) {
      const Tenancy& rival = next->second;
      const Leases::Lease* lease = scene().leases.Held(rival.server);
      if (lease == nullptr || rival.server == tenancy.server) continue;
      if (const KeyRange shared = rival.range.Intersect(tenancy.range); !shared.empty()) {
        Fail("{} serves rows [{}, {}) of table {}, and so does {}, which has {} of its lease left",
             own->owner->full_name(), Quote(shared.start), shared.end.empty() ? "end" : Quote(shared.end),
             tenancy.table.value, lease->owner->full_name(), FormatDuration(lease->Left()));
      }
      return;
    }
  }

  Tenancies tenancies_;
  std::map<client::ServerId, std::map<client::TabletId, Tenancies::iterator>> by_server_;
  std::map<Address, std::set<client::ServerId>> servers_;
};

}  // namespace

std::unique_ptr<Check> NewOneServerPerRow(Scene& scene) { return New<OneServerPerRow>(scene); }

}  // namespace tabletop::checks
