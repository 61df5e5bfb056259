#include "nodes/tablet/recovery.h"

#include <span>

#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/tablet/sstable_files.h"

namespace tabletop::tablet {
namespace {

Task<absl::StatusOr<Schema>> ReadSchema(lock::Client& cell, const client::Descriptor& descriptor) {
  if (client::LevelOf(descriptor.table) != client::Level::kUser) co_return client::IndexSchema();
  CO_ASSIGN_OR_RETURN(const lock::Node file, co_await cell.Read(client::TableFile(descriptor.table_name)));
  CO_ASSIGN_OR_RETURN(client::TableInfo table, Decode<client::TableInfo>(file.contents));
  co_return std::move(table.schema);
}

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

Task<absl::StatusOr<Recovered>> Recover(const Context& context, const client::Descriptor& descriptor) {
  const std::span<const client::RedoPoint> earlier(descriptor.redo.data(), descriptor.redo.size() - 1);
  if (!earlier.empty()) context.env.Emit(client::RecoveryStarted{descriptor.table, descriptor.id});
  if (earlier.size() > 1) Probe<"tablet.recovery-of-a-recovery">(context.env);

  CO_ASSIGN_OR_RETURN(Schema schema, co_await ReadSchema(context.cell, descriptor));
  CO_ASSIGN_OR_RETURN(std::vector<storage::SstableRef> sstables, co_await OpenAll(context, descriptor.sstables));
  Completions completions;
  for (const storage::SstableRef& ref : sstables) {
    CO_ASSIGN_OR_RETURN(const Completions stored, Decode<Completions>(ref.sstable->attachment()));
    completions.Merge(stored);
  }

  storage::Store store(context.env, context.storage, std::move(schema), descriptor.range, std::move(sstables));
  Recovered recovered{std::make_shared<Tablet>(context, descriptor.table, std::move(store), std::move(completions),
                                               descriptor.flushed)};
  const auto replay = [&](const LogRecord& record) { recovered.replayed += recovered.tablet->Replay(record) ? 1 : 0; };
  for (const client::RedoPoint& redo : earlier) CO_RETURN_IF_ERROR(co_await ReadLog(context.files, redo, replay));
  co_return recovered;
}

}  // namespace tabletop::tablet
