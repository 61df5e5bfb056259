#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/rpc/service.h"
#include "nodes/tablet/keeper.h"
#include "nodes/tablet/load_reporter.h"
#include "nodes/tablet/log_sorter.h"
#include "nodes/tablet/tablet_map.h"

namespace tabletop::tablet {

// Takes tablets on and gives them up, as the master asks. A tablet's stay goes: claim, recover, serve, unload.
class Tenancy {
 public:
  Tenancy(rpc::Endpoint& endpoint, const Context& context, TabletMap& open);

  // Has each tablet of that level see whether it is holding on to too much log.
  void OnLogRolled(client::Level level);
  // Takes no more tablets, and unloads those that it has.
  Task<> Evacuate();

 private:
  struct Stay {
    Stay(Loop& loop, client::Descriptor tablet)
        : descriptor(std::move(tablet)), claimed(loop), leave(loop), over(loop) {}

    client::Descriptor descriptor;  // As claimed.
    std::shared_ptr<Tablet> tablet;
    std::optional<Keeper> keeper;  // From when it is served.
    absl::StatusOr<client::Descriptor> unloaded;
    Flag claimed;  // Or it is over.
    Flag leave;
    Flag over;
  };

  Task<absl::StatusOr<Empty>> OnLoad(client::LoadRequest request);
  Task<absl::StatusOr<client::Descriptor>> OnUnload(const client::UnloadRequest& request);
  Task<absl::StatusOr<client::Descriptor>> OnFlush(const client::FlushRequest& request);
  void OnSplitHint(client::SplitHint hint);
  LoadReporter::Loads Appraise();

  std::vector<std::shared_ptr<Stay>> StaysOf(client::Level level) const;
  std::shared_ptr<Stay> Begin(client::Descriptor descriptor, std::shared_ptr<Tablet> tablet);
  Task<> Host(std::shared_ptr<Stay> stay);
  Task<> Load(Stay& stay);
  Task<> Serve(Stay& stay);

  rpc::Endpoint& endpoint_;
  const Context& context_;
  TabletMap& open_;
  Peers peers_;
  LogSorter sorter_;
  std::map<client::TabletId, std::shared_ptr<Stay>> stays_;
  Address master_;  // The last that asked for a load.
  bool evacuating_ = false;
  LoadReporter reporter_;
  Scope scope_{context_.env};
  rpc::Service service_;
};

}  // namespace tabletop::tablet
