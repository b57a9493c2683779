#include "cluster/channel.h"

#include "base/digest.h"
#include "base/pack.h"

namespace nixie::cluster {
namespace {

constexpr std::size_t nonce_bytes = 16;
constexpr std::size_t most_frame_bytes = 256 << 20;

}  // namespace

Channel::Channel(std::shared_ptr<http::Link> link, const store::Cipher& secret, std::string dialled, End end,
                 std::function<void(Parley)> on_parley, std::function<void()> on_close)
    : link_(std::move(link)),
      secret_(secret),
      dialled_(std::move(dialled)),
      end_(end),
      on_parley_(std::move(on_parley)) {
  own_nonce_ = random_bytes(nonce_bytes);
  link_->start([this](std::string_view frame) { hear(frame); }, std::move(on_close));
  link_->send(own_nonce_);
}

Channel::~Channel() {
  link_->abandon();
}

Key Channel::place_of(bool outgoing, std::uint64_t number) const {
  Key place;
  ByteWriter(place.bytes)
      .raw(outgoing ? own_nonce_ : other_nonce_)
      .raw(outgoing ? other_nonce_ : own_nonce_)
      .flag(outgoing == (end_ == End::dialling))
      .number(number)
      .raw(dialled_);
  return place;
}

void Channel::send(const Parley& parley) {
  link_->send(secret_.seal(0, place_of(true, sent_++), packed(parley)));
}

void Channel::hear(std::string_view frame) {
  if (other_nonce_.empty()) {
    if (frame.size() != nonce_bytes) return link_->close();
    other_nonce_ = frame;
    return send({});
  }
  const auto opened = secret_.open(0, place_of(false, received_), frame);
  if (!opened) return link_->close();
  if (received_++ == 0) return link_->trust(most_frame_bytes);
  on_parley_(unpacked<Parley>(*opened));
}

}  // namespace nixie::cluster
