#include "tests/engine/storage/rig.h"

namespace tabletop::storage {
namespace {

class MemoryFile final : public Sink, public Source {
 public:
  MemoryFile(Rig& rig, const std::string& name) : rig_(rig), bytes_(rig.files[name]) {}

  ByteCount size() const override { return bytes_.size(); }

  Task<absl::Status> Append(std::string bytes) override {
    ++rig_.appends;
    bytes_ += bytes;
    co_return rig_.io_status;
  }

  Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length) override {
    co_await rig_.env().Sleep(rig_.read_latency);
    CO_RETURN_IF_ERROR(rig_.io_status);
    co_return bytes_.substr(offset, length);
  }

 private:
  Rig& rig_;
  std::string& bytes_;
};

}  // namespace

absl::StatusOr<Resolution> Rig::Change(Store& store, const RowChange& change) {
  RETURN_IF_ERROR(Validate(change, store.schema()));
  ++last_stamp.time;
  Basis basis;
  if (NeedsRead(change)) {
    ASSIGN_OR_RETURN(basis, Await(store.ReadBasis(change)));
  }
  auto resolution = Resolve(change, store.schema(), basis, last_stamp, static_cast<Timestamp>(last_stamp.time));
  if (resolution.ok()) store.Apply(resolution->edit);
  return resolution;
}

void Rig::Mutate(Store& store, std::string row, std::vector<Mutation> mutations) {
  EXPECT_OK(Change(store, {std::move(row), {}, std::move(mutations)}));
}

Task<absl::StatusOr<std::vector<Row>>> Rig::Drain(RowStream& stream, ByteCount byte_limit, Duration pause) {
  std::vector<Row> rows;
  for (bool joining = false; !stream.done();) {
    CO_ASSIGN_OR_RETURN(RowBatch batch, co_await stream.Next(byte_limit));
    TT_CHECK(!joining || batch.rows.at(0).key == rows.back().key);
    for (Row& piece : batch.rows) {
      if (!std::exchange(joining, false)) rows.push_back({piece.key});
      std::ranges::move(piece.cells, std::back_inserter(rows.back().cells));
    }
    joining = batch.unfinished;
    TT_CHECK(!joining || (!stream.done() && batch.last_scanned != rows.back().key));
    if (pause > 0s) co_await env().Sleep(pause);
  }
  std::erase_if(rows, [](const Row& row) { return row.cells.empty(); });
  co_return rows;
}

absl::StatusOr<std::vector<Row>> Rig::Scan(const Store& store, const ReadOptions& options) {
  ASSIGN_OR_RETURN(RowStream stream, store.Read(RowSet::All(), options));
  return Await(Drain(stream, kMiB));
}

absl::StatusOr<SstableRef> Rig::Write(const Merge& merge, std::string attachment) {
  const std::string name = "file-" + std::to_string(files.size());
  MemoryFile file(*this, name);
  RETURN_IF_ERROR(Await(WriteMerge(env(), settings, merge, std::move(attachment), file)));
  return Open(name, merge.inputs.range);
}

absl::StatusOr<SstableRef> Rig::Open(const std::string& name, KeyRange range) {
  ASSIGN_OR_RETURN(auto sstable, Await(Sstable::Open(std::make_unique<MemoryFile>(*this, name), cache)));
  return SstableRef{std::move(sstable), name, std::move(range)};
}

void Rig::Flush(Store& store) {
  store.Freeze();
  const Merge merge = store.PlanFlush();
  store.Install(merge, Write(merge).value());
}

void Rig::Compact(Store& store, Compaction kind) {
  const Merge merge = store.PlanCompaction(kind).value();
  store.Install(merge, Write(merge).value());
}

}  // namespace tabletop::storage
