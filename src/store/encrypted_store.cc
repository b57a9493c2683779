#include "store/encrypted_store.h"

namespace nixie::store {
namespace {

class EncryptedStore final : public Store {
 public:
  EncryptedStore(Store& inner, Cipher cipher) : inner_(inner), cipher_(std::move(cipher)) {}

  Fallible<Epoch> acquire(ShardId shard) override { return inner_.acquire(shard); }

  Fallible<> commit(ShardId shard, Epoch epoch, const Changes& changes) override {
    Changes sealed;
    for (const auto& [kind, key, value, limit] : changes) {
      if (kind == Changes::Kind::put) sealed.put(key, cipher_.seal(shard, key, *value));
      if (kind == Changes::Kind::erase) sealed.erase(key);
      if (kind == Changes::Kind::erase_range) sealed.erase(KeyRange{key.family, key.bytes, limit});
    }
    return inner_.commit(shard, epoch, sealed);
  }

  Fallible<std::vector<Bytes>> get(ShardId shard, std::span<const Key> keys) override {
    auto values = inner_.get(shard, keys);
    NIXIE_TRY(values);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (Bytes& value = (*values)[i]) NIXIE_TRY(open(shard, keys[i], *value, value));
    }
    return values;
  }

  Fallible<std::vector<Record>> scan(ShardId shard, const KeyRange& range, std::size_t most) override {
    auto records = inner_.scan(shard, range, most);
    NIXIE_TRY(records);
    for (Record& record : *records) NIXIE_TRY(open(shard, {range.family, record.key}, *record.value, record.value));
    return records;
  }

  Fallible<> export_all(const Visit& visit) override {
    return inner_.export_all([&](ShardId shard, const Key& key, std::string_view sealed) -> Fallible<> {
      if (shard == own_shard) return {};
      Bytes value;
      NIXIE_TRY(open(shard, key, sealed, value));
      return visit(shard, key, *value);
    });
  }

  bool nearly_full() override { return inner_.nearly_full(); }

 private:
  [[nodiscard]] Fallible<> open(ShardId shard, const Key& key, std::string_view sealed, Bytes& value) const {
    auto opened = cipher_.open(shard, key, sealed);
    if (!opened) return failure("a stored record is damaged: it does not pass its encryption's check");
    value = share(std::move(*opened));
    return {};
  }

  Store& inner_;
  Cipher cipher_;
};

}  // namespace

std::unique_ptr<Store> make_encrypted_store(Store& inner, Cipher cipher) {
  return std::make_unique<EncryptedStore>(inner, std::move(cipher));
}

}  // namespace nixie::store
