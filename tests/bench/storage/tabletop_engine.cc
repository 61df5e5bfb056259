#include "engine/runtime/check.h"
#include "tests/bench/storage/engine.h"
#include "tests/bench/storage/local_tablet.h"
#include "tests/bench/storage/measure.h"

namespace tabletop::bench {
namespace {

// A record is a row of one cell, in a family that keeps one version.
class Tabletop final : public Engine {
 public:
  Tabletop(Env& env, std::string directory, const Tuning& tuning)
      : env_(env), directory_(std::move(directory)), tuning_(tuning) {}

  void Reset() override {
    const storage::Settings settings{.block_size = tuning_.block_size,
                                     .block_cache_size = tuning_.cache_size,
                                     .scan_cache_size = 0,
                                     .compression_level = tuning_.zstd_level};
    const Schema schema{{{.id = {1}, .name = "f", .rule = Rule::MaxVersions(1)}}};
    tablet_.emplace(env_, directory_, settings, schema, tuning_.memtable_size);
  }

  Task<> Put(std::span<const Record> records) override {
    RowChange change{.mutations = {SetCell{"f"}}};
    for (const Record& record : records) {
      change.row = record.key();
      std::get<SetCell>(change.mutations[0]).value = record.value;
      co_await tablet_->Mutate(change);
    }
    co_await tablet_->Flush();
  }

  Task<> Get(std::span<const Record> records) override {
    const ReadOptions options;
    for (const Record& record : records) {
      const Row row = Must(co_await tablet_->store().ReadRow(record.key(), options));
      TT_CHECK(record.value.empty() ? row.cells.empty() : Holds(row, record.value));
    }
  }

  Task<> Scan(std::span<const Record> records) override {
    storage::RowStream stream = Must(tablet_->store().Read(RowSet::All(), {}));
    auto record = records.begin();
    while (!stream.done()) {
      const storage::RowBatch batch = Must(co_await stream.Next(kMiB));
      for (const Row& row : batch.rows) {
        TT_CHECK(record != records.end() && row.key == record->key() && Holds(row, record->value));
        ++record;
      }
    }
    TT_CHECK(record == records.end());
  }

 private:
  static bool Holds(const Row& row, std::string_view value) {
    return row.cells.size() == 1 && row.cells[0].value == value;
  }

  Env& env_;
  std::string directory_;
  Tuning tuning_;
  std::optional<LocalTablet> tablet_;
};

}  // namespace

std::unique_ptr<Engine> TabletopEngine(Env& env, std::string directory, const Tuning& tuning) {
  return std::make_unique<Tabletop>(env, std::move(directory), tuning);
}

}  // namespace tabletop::bench
