#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/perf_level.h>
#include <rocksdb/table.h>

#include <thread>
#include <utility>

#include "engine/runtime/check.h"
#include "tests/bench/storage/engine.h"
#include "tests/bench/storage/measure.h"

namespace tabletop::bench {
namespace {

class Rocks final : public Engine {
 public:
  Rocks(std::string directory, const Tuning& tuning) : directory_(std::move(directory)) {
    rocksdb::BlockBasedTableOptions table;
    table.block_cache = rocksdb::NewLRUCache(tuning.cache_size);
    table.block_size = tuning.block_size;
    table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(12));
    options_.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
    options_.create_if_missing = true;
    options_.write_buffer_size = tuning.memtable_size;
    options_.compression = rocksdb::kZSTD;
    options_.compression_opts.level = tuning.zstd_level;
    rocksdb::SetPerfLevel(rocksdb::kDisable);
  }

  void Reset() override {
    db_.reset();
    Check(rocksdb::DestroyDB(directory_, options_));
    rocksdb::DB* db = nullptr;
    Check(rocksdb::DB::Open(options_, directory_, &db));
    db_.reset(db);
  }

  Task<> Put(std::span<const Record> records) override {
    const rocksdb::WriteOptions options;
    for (const Record& record : records) Check(db_->Put(options, record.key(), record.value));
    Check(db_->Flush({}));
    while (Has(rocksdb::DB::Properties::kCompactionPending) || Has(rocksdb::DB::Properties::kNumRunningCompactions)) {
      std::this_thread::sleep_for(20ms);
    }
    co_return;
  }

  Task<> Get(std::span<const Record> records) override {
    const rocksdb::ReadOptions options;
    rocksdb::PinnableSlice value;
    for (const Record& record : records) {
      const rocksdb::Status status = db_->Get(options, db_->DefaultColumnFamily(), record.key(), &value);
      TT_CHECK(record.value.empty() ? status.IsNotFound() : status.ok() && value == record.value);
      value.Reset();
    }
    co_return;
  }

  Task<> Scan(std::span<const Record> records) override {
    const std::unique_ptr<rocksdb::Iterator> cursor(db_->NewIterator({}));
    cursor->SeekToFirst();
    for (const Record& record : records) {
      TT_CHECK(cursor->Valid() && cursor->key() == record.key() && cursor->value() == record.value);
      cursor->Next();
    }
    TT_CHECK(!cursor->Valid());
    co_return;
  }

 private:
  static void Check(const rocksdb::Status& status) {
    if (!status.ok()) Must(absl::UnknownError(status.ToString()));
  }

  bool Has(const std::string& property) const {
    uint64_t count = 0;
    TT_CHECK(db_->GetIntProperty(property, &count));
    return count > 0;
  }

  std::string directory_;
  rocksdb::Options options_;
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace

std::unique_ptr<Engine> RocksEngine(std::string directory, const Tuning& tuning) {
  return std::make_unique<Rocks>(std::move(directory), tuning);
}

}  // namespace tabletop::bench
