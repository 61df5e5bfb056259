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
    ++rig_.reads;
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
  Row current;
  if (NeedsRead(change, store.schema())) {
    ASSIGN_OR_RETURN(current, Await(store.ReadRow(change.row, ReadNeeded(change))));
  }
  auto resolution = Resolve(change, store.schema(), current, last_stamp, static_cast<Timestamp>(last_stamp.time));
  if (resolution.ok()) store.Apply(resolution->edit);
  return resolution;
}

void Rig::Mutate(Store& store, std::string row, std::vector<Mutation> mutations) {
  EXPECT_OK(Change(store, {std::move(row), {}, std::move(mutations)}));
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
