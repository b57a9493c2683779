#include "store/rocksdb_options.h"

#include <array>
#include <cstdio>

#include <rocksdb/cache.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/table_properties_collectors.h>

#include "base/log.h"

namespace nixie::store {
namespace {

// RocksDB's own logger writes to the data folder, and in Debian's build aborts the program once that disk is full.
class ErrorLogger final : public rocksdb::Logger {
 public:
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
  void Logv(rocksdb::InfoLogLevel level, const char* format, va_list arguments) override {
    if (level != rocksdb::ERROR_LEVEL && level != rocksdb::FATAL_LEVEL) return;
    std::array<char, 1024> line{};
    (void)std::vsnprintf(line.data(), line.size(), format, arguments);
    log_error(std::string("RocksDB: ") + line.data());
  }
};

// Level compaction only: TTL and FIFO compaction drop live data.
rocksdb::ColumnFamilyOptions family_options(std::uint64_t buffer_bytes, std::size_t block_bytes,
                                            const std::shared_ptr<rocksdb::Cache>& cache) {
  rocksdb::BlockBasedTableOptions table;
  table.block_size = block_bytes;
  table.block_cache = cache;
  table.checksum = rocksdb::kXXH3;

  rocksdb::ColumnFamilyOptions options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.write_buffer_size = buffer_bytes;
  options.max_write_buffer_number = 3;
  options.target_file_size_base = buffer_bytes;
  options.max_bytes_for_level_base = buffer_bytes * 8;
  options.max_compaction_bytes = buffer_bytes * 8;
  options.level_compaction_dynamic_level_bytes = true;
  // Most records are erased within seconds, before compression could pay for itself.
  options.compression = rocksdb::kNoCompression;
  // A drained backlog gives its space back without waiting for new writes to push the tombstones down.
  options.table_properties_collector_factories.push_back(rocksdb::NewCompactOnDeletionCollectorFactory(0, 0, 0.5));
  return options;
}

}  // namespace

RocksDbOptions rocksdb_options(std::uint64_t reserve_bytes) {
  const std::uint64_t buffer_bytes = reserve_bytes / 16;
  RocksDbOptions options{.journal_bytes = buffer_bytes};
  rocksdb::DBOptions& database = options.database;
  database.avoid_flush_during_shutdown = true;  // the journal has it all
  database.allow_fallocate = false;
  database.allow_concurrent_memtable_write = false;
  database.avoid_unnecessary_blocking_io = true;
  database.max_bgerror_resume_count = 0;  // the store opens the database afresh instead
  database.max_open_files = 512;
  database.max_file_opening_threads = 1;
  database.skip_stats_update_on_db_open = true;
  database.bytes_per_sync = 1 << 20;  // a flush that reaches the disk in one burst would hold up the journal's syncs
  database.max_manifest_file_size = buffer_bytes / 4;
  database.info_log = std::make_shared<ErrorLogger>();
  database.stats_dump_period_sec = 0;
  database.stats_persist_period_sec = 0;

  const auto cache = rocksdb::NewLRUCache(8 << 20, 2);
  // Compaction would otherwise copy a waiting body about ten times. The store decides when to rewrite blob files.
  rocksdb::ColumnFamilyOptions bulk = family_options(buffer_bytes, 16 << 10, cache);
  bulk.write_buffer_size *= 2;  // so that the journal, and not a full buffer just before it, starts each flush
  bulk.enable_blob_files = true;
  bulk.min_blob_size = 1024;
  options.families = {{rocksdb::kDefaultColumnFamilyName, family_options(buffer_bytes / 4, 8 << 10, cache)},
                      {"bulk", bulk}};
  return options;
}

}  // namespace nixie::store
