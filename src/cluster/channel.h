#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "http/link.h"
#include "store/cipher.h"

namespace nixie::cluster {

struct Parley {
  enum class Kind : std::uint8_t { greeting, call, cancel, reply, failure };

  Kind kind = Kind::greeting;
  std::uint64_t call = 0;
  store::ShardId shard = 0;
  std::uint64_t question = 0;  // see shard/ask.h
  std::string body;
};

// A link between two nodes. Each end first sends a nonce. Every later frame is sealed under the cluster's secret, and
// bound to both nonces, the node that was dialled, its direction and its number: so none can be forged, read, replayed
// or left out. Used only on its link's loop.
class Channel {
 public:
  enum class End { dialling, dialled };

  // `on_parley` hears only of a channel that is open. `on_close` is called once, from an action of its own.
  Channel(std::shared_ptr<http::Link> link, const store::Cipher& secret, std::string dialled, End end,
          std::function<void(Parley)> on_parley, std::function<void()> on_close);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // Whether the other end has proved that it knows the secret.
  [[nodiscard]] bool is_open() const { return received_ > 0; }

  void send(const Parley& parley);

 private:
  void hear(std::string_view frame);
  [[nodiscard]] Key place_of(bool outgoing, std::uint64_t number) const;

  std::shared_ptr<http::Link> link_;
  const store::Cipher& secret_;
  std::string dialled_;
  End end_;
  std::function<void(Parley)> on_parley_;
  std::string own_nonce_;
  std::string other_nonce_;
  std::uint64_t sent_ = 0;
  std::uint64_t received_ = 0;
};

}  // namespace nixie::cluster
