#include "nodes/tablet/recovery.h"

#include <algorithm>
#include <span>

#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/tablet/sstable_files.h"

namespace tabletop::tablet {
namespace {

using Slice = client::LogSliceRequest::Reply;

constexpr size_t kSegmentsAtOnce = 8;

// Gives one tablet its records in one log.
class Replayer {
 public:
  Replayer(const Context& context, LogSorter& sorter, Recovered& recovered)
      : context_(context), env_(context.env), sorter_(sorter), recovered_(recovered) {}

  // Fetches several segments' first slices side by side, and applies them in order.
  Task<absl::Status> Replay(client::RedoPoint redo, Peers& peers) {
    CO_ASSIGN_OR_RETURN(const std::vector<files::FileInfo> segments, co_await ListSegments(context_.files, redo));
    // The root and METADATA wait on nobody.
    const auto shared = [&](const files::FileInfo& segment) {
      return redo.log.level == client::Level::kUser && segment.size >= context_.settings.shared_sort_size;
    };
    if (std::ranges::any_of(segments, shared)) helpers_ = (co_await peers.List()).value_or(client::Servers{});

    for (size_t first = 0; first < segments.size(); first += kSegmentsAtOnce) {
      std::vector<Part> parts(std::min(kSegmentsAtOnce, segments.size() - first));
      Scope fetching(env_);
      for (size_t index = first; Part & part : parts) {
        part.request = {redo, recovered_.tablet->table(), recovered_.tablet->range()};
        part.shared = shared(segments[index++]);
        fetching.Spawn(Into(part.slice, Fetch(part)));
        redo.position = {.segment = redo.position.segment + 1};
      }
      co_await fetching.Join();
      for (Part& part : parts) CO_RETURN_IF_ERROR(co_await Apply(part));
    }
    co_return absl::OkStatus();
  }

 private:
  // The tablet's share of one segment.
  struct Part {
    client::LogSliceRequest request;
    bool shared = false;
    absl::StatusOr<Slice> slice;
  };

  Task<absl::Status> Apply(Part& part) {
    for (;; part.slice = co_await Fetch(part)) {
      CO_RETURN_IF_ERROR(part.slice.status());
      for (const std::string& payload : part.slice->records) {
        CO_ASSIGN_OR_RETURN(const LogRecord record, DecodeLogRecord(payload));
        if (recovered_.tablet->Replay(record)) ++recovered_.replayed;
      }
      if (!part.slice->resume) co_return absl::OkStatus();
      part.request.from.position.offset = *part.slice->resume;
    }
  }

  Task<absl::StatusOr<Slice>> Fetch(Part& part) {
    if (const std::optional<client::Server> helper = part.shared ? HelperFor(part.request.from) : std::nullopt) {
      for (const Time give_up = env_.Now() + 5s; env_.Now() < give_up;) {
        auto slice = co_await context_.catalog.client().endpoint().Call(helper->address, part.request, 600ms);
        if (!slice.ok()) break;
        if (!slice->records.empty() || !slice->resume) co_return slice;
      }
      Probe<"tablet.sorter-given-up">(env_);
      helpers_.erase(helper->id);
      part.shared = false;
    }
    co_return co_await sorter_.Slice(part.request, kNever);
  }

  // By the highest hash, so that tablets whose lists of servers differ a little still mostly agree.
  std::optional<client::Server> HelperFor(const client::RedoPoint& from) const {
    const uint64_t segment = Mix(from.log.server.value, from.position.segment);
    const auto best =
        std::ranges::max_element(helpers_, {}, [&](const auto& helper) { return Mix(segment, helper.first.value); });
    if (best == helpers_.end() || best->first == context_.server()) return std::nullopt;
    return best->second;
  }

  const Context& context_;
  Env& env_;
  LogSorter& sorter_;
  Recovered& recovered_;
  client::Servers helpers_;
};

// Side by side, since each takes a few round trips.
Task<absl::StatusOr<std::vector<storage::SstableRef>>> OpenAll(const Context& context,
                                                               const std::vector<client::SstableRef>& refs) {
  std::vector<absl::StatusOr<storage::SstableRef>> opened(refs.size());
  Scope opening(context.env);
  for (size_t i = 0; i < refs.size(); ++i) opening.Spawn(Into(opened[i], OpenSstable(context, refs[i])));
  co_await opening.Join();

  std::vector<storage::SstableRef> sstables;
  for (auto& sstable : opened) {
    CO_ASSIGN_OR_RETURN(sstables.emplace_back(), std::move(sstable));
  }
  co_return sstables;
}

}  // namespace

Task<absl::StatusOr<Recovered>> Recover(const Context& context, Peers& peers, LogSorter& sorter,
                                        const client::Descriptor& descriptor) {
  const std::span<const client::RedoPoint> earlier(descriptor.redo.data(), descriptor.redo.size() - 1);
  if (!earlier.empty()) context.env.Emit(client::RecoveryStarted{descriptor.table, descriptor.id});
  if (earlier.size() > 1) Probe<"tablet.recovery-of-a-recovery">(context.env);

  CO_RETURN_IF_ERROR((co_await context.tables.Get(descriptor.table, descriptor.table_name)).status());
  CO_ASSIGN_OR_RETURN(std::vector<storage::SstableRef> sstables, co_await OpenAll(context, descriptor.sstables));
  Completions completions;
  for (const storage::SstableRef& ref : sstables) {
    CO_ASSIGN_OR_RETURN(const Completions stored, Decode<Completions>(ref.sstable->attachment()));
    completions.Merge(stored);
  }

  storage::Store store(context.env, context.storage, context.tables.Cached(descriptor.table)->schema, descriptor.range,
                       std::move(sstables));
  store.AdvanceHorizon(descriptor.horizon);
  Recovered recovered{std::make_shared<Tablet>(context, descriptor.table, std::move(store), std::move(completions),
                                               descriptor.flushed)};
  recovered.tablet->replica().Restore(descriptor.standing);
  Replayer replayer(context, sorter, recovered);
  for (const client::RedoPoint& redo : earlier) CO_RETURN_IF_ERROR(co_await replayer.Replay(redo, peers));
  co_return recovered;
}

}  // namespace tabletop::tablet
