#include <fmt/core.h>

#include <map>
#include <set>

#include "scenarios/workloads/cell_errand.h"
#include "scenarios/workloads/cell_register.h"
#include "scenarios/workloads/kinds.h"

namespace tabletop::workloads {
namespace {

// As `cell-register`, with errands in between. Each session also keeps an ephemeral file, as a server would to show
// that it is alive. That badge must last as long as the session, and no longer.
class CellEvents : public CellRegister {
  using Badges = std::map<int64_t, std::string>;  // The latest of each client.

  std::vector<Setting> List() override {
    std::vector<Setting> keys = CellRegister::List();
    keys.push_back({"errands", Bounded{&errands_, 0, 1}});
    return keys;
  }

  void Randomize(Random& random, Duration duration, int64_t operations) override {
    CellRegister::Randomize(random, duration, operations / 2);
    errands_ = static_cast<double>(random.Between(2, 10)) / 100;
  }

  static std::string PathOfBadge(Actor& actor) {
    return PathOf(actor, "badges/" + actor.table().notes<Badges>().at(actor.id()));
  }

  Task<> Arrive(Actor& actor, Desk& desk) const override {
    actor.table().notes<Badges>()[actor.id()] = fmt::format("session-{}", desk.own.session().id().value);
    const lock::OpenOptions badge{
        .create = lock::OpenOptions::Create::kNew, .kind = lock::NodeKind::kEphemeral, .parents = true};
    actor.Complain(co_await StatusOf(desk.own.Open(PathOfBadge(actor), badge)));
  }

  Task<> Act(Actor& actor, Desk& desk) const override {
    if (!actor.random().Chance(errands_)) co_return co_await CellRegister::Act(actor, desk);
    actor.Complain(co_await RunCellErrand(actor, desk.own, desk.guest, PathOf(actor, actor.NewLabel())));
    const absl::Status badge = co_await StatusOf(desk.own.client().Read(PathOfBadge(actor)));
    if (absl::IsNotFound(badge) && desk.own.session().leased()) {
      actor.Complain(fmt::format("its ephemeral file {} is gone, though its session is not", PathOfBadge(actor)));
    }
  }

  Task<> Review(Actor& actor) const override {
    const absl::Status status = co_await actor.Persist([&] { return FindNoOldBadge(actor); });
    if (!status.ok() && !absl::IsNotFound(status)) actor.Complain(std::string(MessageOf(status)));
  }

  static Task<absl::Status> FindNoOldBadge(Actor& actor) {
    CO_ASSIGN_OR_RETURN(auto badges, co_await actor.connection().cell().ReadDirectory(PathOf(actor, "badges")));
    std::set<std::string_view> latest;
    for (const auto& [client, name] : actor.table().notes<Badges>()) latest.insert(name);
    std::erase_if(badges, [&](const lock::Child& badge) { return latest.contains(badge.name); });
    if (badges.empty()) co_return absl::OkStatus();
    co_return absl::UnavailableError(fmt::format("the ephemeral file of {} outlives it", badges.front().name));
  }

  double errands_ = 0.05;  // The share of steps.
};

}  // namespace

std::unique_ptr<Workload> NewCellEvents() { return New<CellEvents>(); }

}  // namespace tabletop::workloads
