#include "nodes/files/master/shadow_master.h"

#include "engine/runtime/overloaded.h"
#include "engine/runtime/seam.h"
#include "nodes/files/client/chunk_messages.h"
#include "nodes/files/master/views.h"

namespace tabletop::files {

ShadowMaster::ShadowMaster(rpc::Endpoint& endpoint, std::vector<std::string> masters, const Settings& settings,
                           const paxos::Replica& replica, const Namespace& names)
    : endpoint_(endpoint),
      env_(endpoint.env()),
      settings_(settings),
      replica_(replica),
      names_(names),
      leader_(endpoint, std::move(masters)),
      marking_(env_),
      service_(endpoint) {
  marking_.Spawn(KeepMarking());
  service_.Serve(this, &ShadowMaster::OnAsk);
}

// A follower cannot tell a quiet leader from a lost one by its log alone, so it asks.
Task<> ShadowMaster::KeepMarking() {
  while (true) {
    const Time asked = env_.Now();
    Duration gap = settings_.heartbeat;
    if (!replica_.leading()) {
      const auto reply = co_await leader_.Call(ReadTick{}, gap / 2);
      Staleness();
      if (reply.ok() && !ahead_) ahead_ = {reply->changes, asked};
      if (!reply.ok()) gap /= 2;
    }
    Staleness();
    co_await env_.SleepUntil(asked + gap);
  }
}

// Brings the marks up to date as well.
Duration ShadowMaster::Staleness() {
  constexpr double kSlowestClock = 1.02;
  if (replica_.leading()) ahead_ = {names_.changes(), env_.Now()};
  if (ahead_ && names_.changes() >= ahead_->changes) reached_ = std::exchange(ahead_, std::nullopt);
  if (!reached_ || names_.changes() < reached_->changes) return kForever;
  return Scale(env_.Now() - reached_->time, kSlowestClock);
}

Task<absl::StatusOr<AskShadow::Reply>> ShadowMaster::OnAsk(const AskShadow& request) {
  if (names_.changes() == 0 && Staleness() == kForever) {
    co_return absl::UnavailableError("this master is a spare, or has yet to learn the namespace");
  }
  std::vector<Source> holders;
  if (const auto* locate = std::get_if<LocateChunk>(&request.question)) holders = co_await AskAround(locate->chunk);

  const auto answer = Overloaded{
      [&](const ListFiles& list) { return Packed::Of<ListFiles::Reply>(ListPage(names_, list)); },
      [&](const LocateFile& locate) {
        return Packed::Of(LayOut(names_, locate, [&](ChunkId, const ChunkRecord& chunk) { return HomesOf(chunk); }));
      },
      [&](const LocateChunk& locate) {
        const auto sources = SourcesOf(names_, locate.chunk, [&](ChunkId, const ChunkRecord&) { return holders; });
        return sources.ok() ? Packed::Of<LocateChunk::Reply>(LocateChunk::Reply{*sources})
                            : Packed::Of<LocateChunk::Reply>(sources.status());
      }};
  co_return AskShadow::Reply{names_.changes(), Staleness(), std::visit(answer, request.question)};
}

std::vector<Source> ShadowMaster::HomesOf(const ChunkRecord& chunk) const {
  const auto& chunkservers = names_.roster().chunkservers;
  std::vector<Source> sources;
  for (const Address home : chunk.homes) {
    if (const auto found = chunkservers.find(home); found != chunkservers.end())
      sources.push_back({home, found->second});
  }
  return sources;
}

Task<std::vector<Source>> ShadowMaster::AskAround(ChunkId chunk) {
  Probe<"files.shadow-asked-around">(env_);
  std::vector<Source> holders;
  Scope asking(env_);
  for (const auto& [address, location] : names_.roster().chunkservers)
    asking.Spawn(Ask({address, location}, chunk, holders));
  co_await asking.Join();
  co_return holders;
}

Task<> ShadowMaster::Ask(Source chunkserver, ChunkId chunk, std::vector<Source>& holders) {
  const auto report = co_await endpoint_.Call(chunkserver.address, FindReplica{chunk}, settings_.chunk_timeout);
  if (!report.ok()) co_return;
  chunkserver.doubtful = report->corrupt();
  holders.push_back(chunkserver);
}

}  // namespace tabletop::files
