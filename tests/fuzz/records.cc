// What the server wrote itself, and a disk or a network may have damaged: records, backups, and calls between nodes.
#include "base/pack.h"
#include "cluster/channel.h"
#include "http/exchange.h"
#include "queue/config.h"
#include "queue/slot.h"
#include "queue/transfer.h"
#include "store/backup.h"
#include "store/journal.h"
#include "store/label.h"
#include "store/memory_store.h"
#include "target.h"

namespace nixie::fuzz {
namespace {

using namespace std::chrono_literals;

// `Rewrite` decodes and encodes. It may refuse any bytes as damaged, but not those that it wrote.
template <auto Rewrite>
void check_rewriting(std::string_view input) {
  std::string written;
  try {
    written = Rewrite(input);
  } catch (const DamagedRecord&) {
    return;
  }
  invariant(Rewrite(written) == written);
}

template <class T>
std::string repacked(std::string_view bytes) {
  return packed(unpacked<T>(bytes));
}

const Timestamp some_time = from_epoch_millis(1'900'000'000'000);

const Target queue_record(
    "queue-record",
    {packed(queue::QueueConfig{
        .redrive = {{{"r", "1", "dlq"}, 3}},
        .redrive_allow = {{queue::RedriveAllowPolicy::Permission::by_queue, {"arn:aws:sqs:r:1:q"}}},
        .tags = {{"k", "v"}},
        .policies = {.retry = {{1s, 2s}}, .replay = {{{1s, 2s}, 3}}, .max_length = 9}})},
    check_rewriting<repacked<queue::QueueConfig>>);

std::string some_chunk_state() {
  queue::Chunk chunk;
  queue::Slot& slot = *chunk.slots.emplace_back(std::make_unique<queue::Slot>());
  slot.group = 1;
  slot.phase = queue::Phase::in_flight;
  slot.note_delivery(some_time);
  slot.note_error(1, "error");
  return chunk.encode_state();
}

std::string rewrite_chunk_state(std::string_view bytes) {
  return queue::Chunk::decode_state(0, bytes)->encode_state();
}

const Target chunk_record("chunk-record", {some_chunk_state()}, check_rewriting<rewrite_chunk_state>);

const Target segment_record("segment-record", {packed(queue::SegmentSummary{1, 2, 3, some_time})},
                            check_rewriting<repacked<queue::SegmentSummary>>);

std::string some_parcel() {
  const std::string content =
      queue::Content{"g", "d", "t", "0123456789abcdef", "body", {{"n", "String", "v"}}}.encode();
  const queue::Death death{.source_arn = "arn:aws:sqs:r:1:q", .attempts = {{some_time, "error"}}};
  return queue::ParcelContents::new_record(queue::Errand::replay) +
         packed(queue::Traveller{.message = {.death = death, .content = content}});
}

std::string rewrite_parcel(std::string_view bytes) {
  const auto parcel = queue::ParcelContents::decode(bytes);
  std::string record = queue::ParcelContents::new_record(parcel.errand);
  for (queue::Traveller traveller : parcel.travellers) {
    const std::string content = queue::Content::decode(traveller.message.content).encode();
    traveller.message.content = content;
    record += packed(traveller);
  }
  return record;
}

const Target parcel_record("parcel-record", {some_parcel()}, check_rewriting<rewrite_parcel>);

using Forwarded = std::tuple<cluster::Parley, http::Request, std::map<std::string, std::optional<double>>>;

const Target link_frame("link-frame", {packed(Forwarded{{.call = 1, .body = "body"}, {}, {{"k", 1.5}}})},
                        check_rewriting<repacked<Forwarded>>);

// Each three bytes change one near the start of a block. What is read back is then the first entries, or an error.
const Target journal("journal", {"\x01\x17\x01", "\x02\x20\x01"}, [](std::string_view input) {
  const std::unique_ptr<rocksdb::Env> disk(rocksdb::NewMemEnv(rocksdb::Env::Default()));
  const std::vector<std::string> entries{"first", "second", "last"};
  std::vector<std::string> read;
  const auto visit = [&](std::string entry) { return read.push_back(std::move(entry)), rocksdb::Status(); };
  store::Journal writer(*disk, "", 1 << 20);
  invariant(writer.create().ok() && writer.open({.salt = 7}, visit).ok());
  for (const std::string& entry : entries) invariant(writer.append(entry).ok());

  std::string bytes;
  invariant(rocksdb::ReadFileToString(disk.get(), "/journal-a", &bytes).ok());
  const std::string sound = bytes;
  for (; input.size() >= 3; input.remove_prefix(3)) bytes.at((input[0] & 3) * 4096 + (input[1] & 63)) = input[2];
  invariant(rocksdb::WriteStringToFile(disk.get(), bytes, "/journal-a").ok());
  const bool opened = store::Journal(*disk, "", 1 << 20).open({.salt = 7}, visit).ok();
  invariant(std::ranges::mismatch(read, entries).in1 == read.end());
  // Only at the end can a damaged entry pass for one that was never finished.
  if (opened && bytes.substr(8192) == sound.substr(8192)) invariant(read == entries);
});

const Target label("label", {"\1\3key\x10\1"}, [](std::string_view input) {
  const auto read = store::Label::decode(input);
  if (!read) return;
  const auto store = store::make_memory_store();
  invariant(read->write(*store) && store::Label::read(*store).value().value().key_check == read->key_check);
  invariant(!read->check(store::Cipher(std::string(32, 'k')), "flag"));
});

std::string some_backup() {
  const auto store = store::make_memory_store();
  Changes changes;
  changes.put({Family::bulk, "key"}, "value");
  std::string backup;
  invariant(store->commit(0, store->acquire(0).value(), changes) && write_backup(*store, [&](std::string_view bytes) {
              backup += bytes;
              return Fallible<>();
            }));
  return backup;
}

const Target backup("backup", {some_backup()}, [](std::string_view input) {
  File file = file_with(input);
  std::uint64_t visited = 0;
  const auto count = store::read_backup(file, [&](store::ShardId, const Key& key, std::string_view value) {
    invariant(input.contains(key.bytes) && input.contains(value));
    ++visited;
    return Fallible<>();
  });
  invariant(!count || *count == visited);
});

}  // namespace
}  // namespace nixie::fuzz
