#include <absl/container/flat_hash_map.h>

#include <memory>
#include <utility>

#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// Bytes that a replica acknowledges are on its disk at that moment, and stay there unless a fault damages them. The
// other replicas would hide a breach of this until they too were lost.
class ReplicaDurability : public Check {
 public:
  using Check::Check;

 private:
  // How far a replica has been verified, so that each append costs only its own bytes.
  struct Verified {
    std::weak_ptr<const sim::StoredFile> file;
    files::RecordPlace end;
  };

  void OnEvent(Time /*now*/, const sim::Process& process, const Event& event) override {
    if (const auto* synced = event.As<files::AppendSynced>()) {
      const ByteCount durable = DurableLength(process, synced->chunk, synced->length);
      if (durable >= synced->length) return;
      Fail("{} acknowledged {} bytes of chunk {}, but a power cut would leave it only {}", process.full_name(),
           synced->length, synced->chunk.value, durable);
    } else if (const auto* corrupt = event.As<files::ReplicaCorrupt>()) {
      if (scene().troubles.damaged().contains(process.full_name())) return;
      Fail("{} found only {} of the {} bytes of chunk {} that it had synced, though no fault has damaged its files",
           process.full_name(), corrupt->intact, corrupt->expected, corrupt->chunk.value);
    }
  }

  // It may stop counting at `wanted`. A file that was silently damaged counts as having all of that.
  ByteCount DurableLength(const sim::Process& holder, files::ChunkId chunk, ByteCount wanted) {
    if (verified_.size() > 32 * scene().simulator.topology().machines()) verified_.clear();
    Verified& verified = verified_[{holder.address(), chunk}];
    std::shared_ptr<const sim::StoredFile> file = verified.file.lock();
    if (file == nullptr) {
      const sim::Directory::Files& named = holder.directory().durable_files();
      const auto found = named.find(files::ReplicaName(chunk));
      if (found == named.end()) return 0;
      file = found->second;
      verified = {file};
    }
    if (file->damaged()) return wanted;

    files::RecordPlace& end = verified.end;
    end.offset += files::DecodeRecords(chunk, file->ReadDurable(end.position()), end).size();
    end.sector = sim::SectorsIn(file->durable_size());
    // That took the file to end with a whole record. If it once did not, only a scan from the start can tell.
    if (end.offset < wanted) end = files::ScanReplica(chunk, file->ReadDurable()).index.end;
    return end.offset;
  }

  absl::flat_hash_map<std::pair<Address, files::ChunkId>, Verified> verified_;
};

}  // namespace

std::unique_ptr<Check> NewReplicaDurability(Scene& scene) { return New<ReplicaDurability>(scene); }

}  // namespace tabletop::checks
