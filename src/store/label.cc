#include "store/label.h"

#include <thread>

#include "base/digest.h"

namespace nixie::store {
namespace {

constexpr std::uint64_t label_version = 1;

}  // namespace

Label Label::make(const std::optional<Cipher>& cipher, std::uint16_t shards) {
  return {cipher ? cipher->seal(own_shard, key(), "nixie") : "", shards};
}

Fallible<std::optional<Label>> Label::read(Store& store) {
  const Key place = key();
  auto values = store.get(own_shard, {&place, 1});
  NIXIE_TRY(values);
  if (!values->front()) return std::nullopt;
  auto label = decode(*values->front());
  NIXIE_TRY(label);
  return *label;
}

Fallible<> Label::write(Store& store) const {
  auto epoch = store.acquire(own_shard);
  NIXIE_TRY(epoch);
  return commit(store, *epoch);
}

Fallible<Label> Label::propose(Store& store) const {
  Fallible<> committed;
  for (int attempt = 0; attempt < 20; ++attempt) {
    auto epoch = store.acquire(own_shard);
    NIXIE_TRY(epoch);
    auto stored = read(store);
    NIXIE_TRY(stored);
    if (*stored) return **stored;
    committed = commit(store, *epoch);
    if (committed) return *this;
    std::this_thread::sleep_for(std::chrono::milliseconds(random64() % 100));
  }
  return std::unexpected(committed.error());
}

Fallible<> Label::commit(Store& store, Epoch epoch) const {
  std::string value;
  ByteWriter(value).number(label_version).text(key_check).number(shards).flag(restoring);
  Changes changes;
  changes.put(key(), std::move(value));
  return store.commit(own_shard, epoch, changes);
}

Fallible<Label> Label::decode(std::string_view value) {
  try {
    ByteReader in(value);
    if (in.number() != label_version) return failure("the data is from a newer release. Upgrade nixie.");
    return Label{std::string(in.text()), static_cast<std::uint16_t>(in.number()), in.flag()};
  } catch (const DamagedRecord& damage) {
    return failure("the data's label is damaged: {}", damage.what());
  }
}

Fallible<> Label::check(const std::optional<Cipher>& cipher, std::string_view flag) const {
  if (restoring) return failure("a restore of this data did not finish. Run nixie restore again.");
  if (!cipher && !key_check.empty()) return failure("the data is encrypted. Give its key with {}.", flag);
  if (cipher && key_check.empty()) {
    return failure(
        "the data is not encrypted, so {} does not apply. To encrypt it, make a backup, and restore that with "
        "--encryption-key-file.",
        flag);
  }
  if (cipher && !cipher->open(own_shard, key(), key_check))
    return failure("the key of {} is not the one that the data was encrypted with.", flag);
  return {};
}

}  // namespace nixie::store
