// An SSTable, opened, read in every way and compacted. The parts are its blocks and then its directory, each up to its
// checksum. An input of one part is also tried as a whole file.
#include "engine/runtime/codec.h"
#include "engine/storage/packing.h"
#include "tests/engine/storage/rig.h"
#include "tests/fuzz/parts.h"
#include "tests/fuzz/targets.h"

namespace tabletop::fuzz {
namespace {

using storage::Order;
using storage::Rig;
using storage::Store;

std::string AssembleSstable(const Parts& parts) {
  std::string file;
  ByteCount offset = 0;
  for (const std::string& part : parts) {
    offset = file.size();
    file += part;
    AppendFixed(file, Checksum(part, offset));
  }
  storage::AppendFooter(file, offset);
  return file;
}

Parts TakeApart(const std::string& file) {
  const ByteCount offset = storage::ParseFooter(file, file.size()).value();
  const std::string directory =
      storage::Unpack(file.substr(offset, file.size() - storage::kFooterSize - offset), offset).value();
  Parts parts;
  for (const auto decoded = Decode<storage::Directory>(directory); const auto& section : decoded->sections) {
    for (ByteCount start = section.start; const ByteCount end : section.block_ends) {
      parts.push_back(file.substr(start, end - start - sizeof(uint64_t)));
      start = end;
    }
  }
  std::string plain;
  storage::Pack(plain, directory, 0, {.compression = Compression::kNone});
  parts.push_back(plain.substr(0, plain.size() - sizeof(uint64_t)));
  return parts;
}

bool ReadSstable(std::string file) {
  Rig rig;
  rig.files["input"] = std::move(file);
  const absl::StatusOr<storage::SstableRef> opened = rig.Open("input");
  if (!opened.ok()) return false;
  const Store store = rig.NewStore({*opened});

  bool intact = true;
  for (const Order order : {Order::kAscending, Order::kDescending}) {
    storage::RowStream stream = store.Read(RowSet::All(), {}, order).value();
    intact &= rig.Await(rig.Drain(stream, 64)).ok();
  }
  for (const char* row : {"a", "row-1", "row-4", "z"}) {
    intact &= rig.Await(store.ReadRow(row)).ok();
    intact &= rig.Await(store.ReadRow(row, {.max_versions = 1})).ok();
  }
  store.SampleKeys(100);
  store.SplitKey();
  if (const auto merge = store.PlanCompaction(storage::Compaction::kMajor)) intact &= rig.Write(*merge).ok();
  return intact;
}

bool RunSstable(std::string_view input) {
  const Parts parts = Split(input);
  return (parts.size() == 1 && ReadSstable(parts.front())) || ReadSstable(AssembleSstable(parts));
}

std::string SampleSstable(const LocalityGroup& group) {
  Rig rig;
  rig.schema.groups = {group};
  Store store = rig.NewStore();
  for (int pass = 0; pass < 2; ++pass) {
    rig.Flush(store);  // With a file before it, the next keeps its tombstones.
    for (int number = 0; number < 6; ++number) {
      const Mutation deletes[] = {DeleteRow{}, DeleteFamily{"two"}, DeleteCells{"all", "q", {1000, 2000}}};
      rig.Mutate(store, "row-" + std::to_string(number),
                 {deletes[number % 3], SetCell{"all", "q", 3000, std::string(60, 'v')}, SetCell{"all", "q", 4000, "w"},
                  SetCell{"two", "", 0, "x"}});
    }
  }
  rig.Flush(store);
  return rig.files[store.sstables().back().name];
}

std::vector<std::string> SstableSeeds() {
  const LocalityGroup groups[] = {
      {.block_size = 100, .compression = Compression::kNone},
      {.block_size = 400, .compression = Compression::kNone, .bloom_filter = false, .in_memory = true},
      {.block_size = 400, .compression = Compression::kLz4},
      {.compression = Compression::kZstd},
  };
  std::vector<std::string> seeds;
  for (const LocalityGroup& group : groups) {
    const std::string file = SampleSstable(group);
    seeds.push_back(file);
    seeds.push_back(Join(TakeApart(file)));
  }
  return seeds;
}

}  // namespace

const Target kSstables{"sstables", RunSstable, SstableSeeds};

}  // namespace tabletop::fuzz
