// Every request and reply, the parts of them that a server checks before it acts, and the records that servers store.
// The first byte picks the type.
#include "engine/paxos/messages.h"

#include "engine/storage/compiled_filter.h"
#include "nodes/backup/shelf.h"
#include "nodes/client/descriptor.h"
#include "nodes/client/snapshot.h"
#include "nodes/files/master/command.h"
#include "nodes/lock/server/command.h"
#include "nodes/lock/server/tree.h"
#include "nodes/replication/cargo.h"
#include "nodes/tablet/completions.h"
#include "tests/engine/storage/rig.h"
#include "tests/fuzz/sample.h"
#include "tests/fuzz/targets.h"

// Defines TT_REQUESTS.
#include "requests.inc"

namespace tabletop::fuzz {
namespace {

constexpr int kSamplesOfEach = 4;

template <typename T>
void Vet(const T& value) {
  if constexpr (std::is_same_v<T, Filter>) {
    if (!Validate(value, storage::kTestSchema).ok()) return;
    storage::CompiledFilter::Compile(value, storage::kTestSchema).IgnoreError();
  } else if constexpr (std::is_same_v<T, RowChange>) {
    Validate(value, storage::kTestSchema).IgnoreError();
  } else if constexpr (std::is_same_v<T, Schema> || std::is_same_v<T, RowSet>) {
    Validate(value).IgnoreError();
  } else if constexpr (std::is_same_v<T, replication::Shipment>) {
    replication::Unpack(value, storage::kTestSchema, {}, value.seen).IgnoreError();
  }
}

// Whatever decodes can be stored or passed on, and reads back the same.
template <typename T>
bool Decodes(std::string_view bytes) {
  const absl::StatusOr<T> value = Decode<T>(bytes);
  if (!value.ok()) return false;
  const std::string again = Encode(*value);
  TT_CHECK(Encode(Decode<T>(again).value()) == again);
  Vet(*value);
  return true;
}

struct MessageType {
  bool (*decodes)(std::string_view);
  std::string (*sample)(Random&);
};

template <typename T>
void AddType(std::vector<MessageType>& types) {
  types.push_back({Decodes<T>, EncodedSample<T>});
  if constexpr (requires { typename T::Reply; }) {
    types.push_back({Decodes<typename T::Reply>, EncodedSample<typename T::Reply>});
  }
}

template <typename... Types>
std::vector<MessageType> ListTypes() {
  std::vector<MessageType> types;
  (AddType<Types>(types), ...);
  TT_CHECK(types.size() <= 256);
  return types;
}

const std::vector<MessageType>& MessageTypes() {
  static const auto types =
      ListTypes<Filter, RowChange, Schema, RowSet, paxos::Message, paxos::Snapshot, lock::Command, lock::Tree,
                files::Command, client::Descriptor, client::TableInfo, client::SnapshotInfo, client::Manifest,
                tablet::Completions, backup::Index, TT_REQUESTS>();
  return types;
}

bool RunMessage(std::string_view input) {
  if (input.empty()) return false;
  return MessageTypes()[static_cast<uint8_t>(input[0]) % MessageTypes().size()].decodes(input.substr(1));
}

std::vector<std::string> MessageSeeds() {
  Random random(1);
  std::vector<std::string> seeds(MessageTypes().size() * kSamplesOfEach);
  for (size_t index = 0; index < seeds.size(); ++index) {
    const size_t type = index / kSamplesOfEach;
    seeds[index] = static_cast<char>(type) + MessageTypes()[type].sample(random);
  }
  return seeds;
}

}  // namespace

const Target kMessages{"messages", RunMessage, MessageSeeds};

}  // namespace tabletop::fuzz
