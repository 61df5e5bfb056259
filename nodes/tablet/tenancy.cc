#include "nodes/tablet/tenancy.h"

#include <algorithm>

#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/tablet/recovery.h"

namespace tabletop::tablet {

Tenancy::Tenancy(rpc::Endpoint& endpoint, const Context& context, TabletMap& open)
    : endpoint_(endpoint),
      context_(context),
      open_(open),
      peers_(endpoint, context.cell),
      sorter_(endpoint, context.files, context.settings),
      reporter_(endpoint, context, [this] { return Appraise(); }),
      service_(endpoint) {
  service_.Serve(this, &Tenancy::OnLoad);
  service_.Serve(this, &Tenancy::OnUnload);
  service_.Serve(this, &Tenancy::OnFlush);
  service_.Serve(this, &Tenancy::OnSplitHint);
}

std::vector<std::shared_ptr<Tenancy::Stay>> Tenancy::StaysOf(client::Level level) const {
  std::vector<std::shared_ptr<Stay>> found;
  for (const auto& [id, stay] : stays_) {
    if (client::LevelOf(stay->descriptor.table) == level) found.push_back(stay);
  }
  return found;
}

void Tenancy::OnLogRolled(client::Level level) {
  for (const auto& stay : StaysOf(level)) {
    if (stay->tablet != nullptr) stay->tablet->flush_wanted().Raise();
  }
}

// An unload is recorded in the level above, which may have nowhere else to go, so that leaves later.
Task<> Tenancy::Evacuate() {
  evacuating_ = true;
  for (const client::Level level : {client::Level::kUser, client::Level::kMetadata, client::Level::kRoot}) {
    // A split that is under way leaves one more.
    for (auto leaving = StaysOf(level); !leaving.empty(); leaving = StaysOf(level)) {
      for (const auto& stay : leaving) stay->leave.Raise();
      for (const auto& stay : leaving) co_await stay->over.Raised();
    }
  }
}

Task<absl::StatusOr<Empty>> Tenancy::OnLoad(client::LoadRequest request) {
  const client::Descriptor& asked = request.tablet;
  if (asked.owner.id != context_.server()) co_return absl::UnavailableError("that incarnation of the server has ended");
  if (evacuating_ || !context_.session.leased()) co_return absl::UnavailableError("the server is taking no tablets");
  master_ = request.master;

  const auto found = stays_.find(asked.id);
  const std::shared_ptr<Stay> stay = found != stays_.end() ? found->second : Begin(asked, nullptr);
  co_await stay->claimed.Raised();
  if (stay->descriptor.epoch == asked.epoch.Next() && !stay->over.raised()) co_return Empty{};
  co_return absl::AbortedError("the tablet's descriptor has changed since that assignment");
}

Task<absl::StatusOr<client::Descriptor>> Tenancy::OnUnload(const client::UnloadRequest& request) {
  const auto found = stays_.find(request.tablet);
  if (found == stays_.end() || found->second->descriptor.epoch != request.epoch || found->second->tablet == nullptr) {
    co_return absl::UnavailableError("that tablet is not being served here");
  }
  const std::shared_ptr<Stay> stay = found->second;
  stay->leave.Raise();
  co_await stay->over.Raised();
  co_return stay->unloaded;
}

Task<absl::StatusOr<client::Descriptor>> Tenancy::OnFlush(const client::FlushRequest& request) {
  const std::shared_ptr<Tablet> tablet = open_.Find(request.table, request.row);
  const auto found = std::ranges::find(stays_, tablet, [](const auto& entry) { return entry.second->tablet; });
  if (tablet == nullptr || found == stays_.end()) co_return absl::UnavailableError("its server does not have it open");
  const std::shared_ptr<Stay> stay = found->second;
  co_return co_await stay->keeper->FlushOnRequest(request);
}

void Tenancy::OnSplitHint(client::SplitHint hint) {
  const auto found = stays_.find(hint.tablet);
  if (found != stays_.end() && found->second->keeper) found->second->keeper->SplitByLoad();
}

LoadReporter::Loads Tenancy::Appraise() {
  LoadReporter::Loads loads;
  for (const auto& [id, stay] : stays_) {
    if (stay->keeper) loads.push_back(stay->keeper->Appraise());
  }
  return loads;
}

// `tablet` is null unless it is open already, as the left half of a split is.
std::shared_ptr<Tenancy::Stay> Tenancy::Begin(client::Descriptor descriptor, std::shared_ptr<Tablet> tablet) {
  auto stay = std::make_shared<Stay>(context_.env, std::move(descriptor));
  stay->tablet = std::move(tablet);
  stays_.emplace(stay->descriptor.id, stay);
  scope_.Spawn(Host(stay));
  return stay;
}

Task<> Tenancy::Host(std::shared_ptr<Stay> stay) {
  if (stay->tablet == nullptr) co_await Load(*stay);
  stay->claimed.Raise();
  if (stay->tablet != nullptr) co_await Serve(*stay);
  stays_.erase(stay->descriptor.id);
  stay->over.Raise();
  reporter_.LookSoon();
  endpoint_.Tell(master_,
                 client::TabletReleased{stay->descriptor.table, evacuating_ ? context_.server() : client::ServerId{}});
}

Task<> Tenancy::Load(Stay& stay) {
  client::Descriptor& descriptor = stay.descriptor;
  const CommitLog& log = context_.LogOf(descriptor.table);
  descriptor.epoch = descriptor.epoch.Next();
  descriptor.claimed = true;
  descriptor.redo.push_back({log.id(), log.end()});
  descriptor.sstables = descriptor.OwnSstables();  // Nothing keeps a file that has none of its rows.
  descriptor.file_floor = 0;
  descriptor.trouble.clear();
  if (descriptor.compacted == WallTime()) descriptor.compacted = context_.env.WallNow();
  if (!(co_await context_.catalog.Update(descriptor)).ok()) co_return Probe<"tablet.claim-refused">(context_.env);
  stay.claimed.Raise();

  absl::StatusOr<Recovered> recovered = co_await Recover(context_, peers_, sorter_, descriptor);
  if (recovered.ok()) {
    stay.tablet = std::move(recovered->tablet);
    context_.env.Emit(client::TabletServing{context_.server(), descriptor.table, descriptor.id, descriptor.range,
                                            descriptor.redo.size() > 1, recovered->replayed});
    co_return;
  }

  // Another server may fare better. This one has written nothing, so its log need not be fenced.
  descriptor.trouble = MessageOf(recovered.status());
  context_.env.Emit(client::LoadFailed{descriptor.table, descriptor.id, descriptor.range, descriptor.trouble});
  descriptor.owner = {};
  descriptor.claimed = false;
  descriptor.redo.pop_back();
  (co_await context_.catalog.Update(descriptor)).IgnoreError();  // The master may have handed it on already.
}

Task<> Tenancy::Serve(Stay& stay) {
  open_.Add(stay.tablet);
  const auto on_split = [this, &stay](client::Descriptor half, std::shared_ptr<Tablet> left) {
    open_.Add(stay.tablet);
    Begin(std::move(half), std::move(left));
  };
  stay.keeper.emplace(context_, peers_, stay.descriptor, stay.tablet, on_split);
  reporter_.LookSoon();
  co_await stay.leave.Raised();
  stay.unloaded = co_await stay.keeper->Unload();
  open_.Remove(*stay.tablet);
}

}  // namespace tabletop::tablet
