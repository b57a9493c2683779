#include "store/journaled_database.h"

#include "base/digest.h"

namespace nixie::store {

using rocksdb::Status;

JournaledDatabase::JournaledDatabase(RocksDbOptions options, const std::string& folder)
    : options_(std::move(options)), folder_(folder), journal_(*options_.database.env, folder, options_.journal_bytes) {}

JournaledDatabase::~JournaledDatabase() {
  await_checkpoint().PermitUncheckedError();
  for (auto* handle : handles_) database_->DestroyColumnFamilyHandle(handle);
}

Status JournaledDatabase::open(bool is_new) {
  // Once a folder is in use, a missing database is damage and not a fresh start.
  options_.database.create_if_missing = options_.database.create_missing_column_families = is_new;
  // RocksDB syncs the folder, and with it the names of the journal's files.
  Status status = options_.database.env->CreateDirIfMissing(folder_);
  if (status.ok() && is_new) status = journal_.create();
  rocksdb::DB* opened = nullptr;
  if (status.ok()) status = rocksdb::DB::Open(options_.database, folder_, options_.families, &handles_, &opened);
  database_.reset(opened);

  Journal::Bookmark first{.salt = random64()};
  if (status.ok() && !is_new) status = read_bookmark(first);
  if (!status.ok()) return status;
  status = journal_.open(first, [this](std::string entry) {
    rocksdb::WriteBatch batch(std::move(entry));
    return apply(batch);
  });
  return status.ok() && (is_new || journal_.next().number != first.number) ? checkpoint() : status;
}

Status JournaledDatabase::read_bookmark(Journal::Bookmark& earliest) const {
  earliest.number = UINT64_MAX;
  for (auto* handle : handles_) {
    std::string value;
    Status status = database_->Get({}, handle, "", &value);
    if (!status.ok() && !status.IsNotFound()) return status;
    if (value.size() != sizeof earliest) return Status::Corruption("the journal's bookmark is missing");
    ByteReader in(value);
    earliest = {in.fixed(), std::min(earliest.number, in.fixed())};
  }
  return {};
}

Status JournaledDatabase::write(rocksdb::WriteBatch& batch) {
  Status status;
  if (journal_.file_is_full()) {
    status = await_checkpoint();
    if (status.ok()) status = journal_.switch_file();
    if (status.ok()) status = start_checkpoint();
  }
  if (status.ok()) status = journal_.append(batch.Data());
  return status.ok() ? apply(batch) : status;
}

Status JournaledDatabase::apply(rocksdb::WriteBatch& batch) {
  rocksdb::WriteOptions unlogged;
  unlogged.disableWAL = true;
  return database_->Write(unlogged, &batch);
}

Status JournaledDatabase::checkpoint() {
  Status status = await_checkpoint();
  if (status.ok()) status = start_checkpoint();
  return status.ok() ? await_checkpoint() : status;
}

Status JournaledDatabase::start_checkpoint() {
  std::string bookmark;
  ByteWriter(bookmark).fixed(journal_.next().salt).fixed(journal_.next().number);
  rocksdb::WriteBatch batch;
  for (auto* handle : handles_) {
    if (Status put = batch.Put(handle, "", bookmark); !put.ok()) return put;
  }
  if (Status applied = apply(batch); !applied.ok()) return applied;
  checkpoint_ = std::async(std::launch::async, [this] { return database_->Flush({}, handles_); });
  return {};
}

Status JournaledDatabase::await_checkpoint() {
  return checkpoint_.valid() ? checkpoint_.get() : Status();
}

}  // namespace nixie::store
