// The bytes between two nodes.
#include "cluster/channel.h"
#include "http/frame_reader.h"
#include "target.h"

namespace nixie::fuzz {
namespace {

std::string framed(std::string_view frame) {
  std::string bytes;
  ByteWriter(bytes).fixed(frame.size()).raw(frame);
  return bytes;
}

// The frames in `bytes` when they arrive `step` at a time, and then an empty one if the stream is refused.
std::vector<std::string> frames_in(std::string_view bytes, std::size_t step) {
  std::vector<std::string> frames;
  http::FrameReader reader("hello");
  reader.most_frame_bytes = 16;
  const auto accept = [&](std::string_view frame) {
    invariant(!frame.empty() && frame.size() <= reader.most_frame_bytes && bytes.contains(framed(frame)));
    reader.most_frame_bytes = 300;
    return frames.emplace_back(frame) != "close";
  };
  for (std::size_t at = 0; at < bytes.size(); at += step) {
    if (!reader.feed(bytes.substr(at, step), accept)) return frames.emplace_back(), frames;
  }
  return frames;
}

const Target link_framing("link-framing",
                          {"hello" + framed("a") + framed("") + framed(std::string(20, 'b')) + framed("close")},
                          [](std::string_view input) {
                            invariant(frames_in(input, input.size()) == frames_in(input, 3));
                          });

// Keeps what is sent, and hears what it is given.
struct LinkInMemory final : http::Link {
  void start(std::function<void(std::string_view)> hear, std::function<void()> /*on_close*/) override {
    on_frame = std::move(hear);
  }
  void trust(std::size_t most_frame_bytes) override { reader.most_frame_bytes = most_frame_bytes; }
  void send(std::string_view frame) override { sent.push_back(framed(frame)); }
  void close() override { closed = true; }
  void abandon() override { close(); }

  void receive(std::string_view bytes) {
    if (!closed && !reader.feed(bytes, [this](std::string_view frame) { return on_frame(frame), !closed; })) close();
  }

  std::function<void(std::string_view)> on_frame;
  http::FrameReader reader;
  std::vector<std::string> sent;
  bool closed = false;
};

// A node sends a nonce, a greeting and three calls. Each three bytes of the input pick a frame of either end, and
// change a bit of it or not. Whatever arrives, the other hears only the first calls, in order.
const Target channel("channel", {std::string("\0\0\0\1\0\0\2\0\0\3\0\0\4\0\0", 15)}, [](std::string_view input) {
  static const store::Cipher secret(std::string(32, 's'));
  const auto [near, far] = std::pair(std::make_shared<LinkInMemory>(), std::make_shared<LinkInMemory>());
  std::uint64_t heard = 0;
  const auto hear = [&](const cluster::Parley& parley) { invariant(parley.call == heard++ && parley.body == "body"); };
  cluster::Channel sender(near, secret, "far", cluster::Channel::End::dialling, hear, [] {});
  const cluster::Channel hearer(far, secret, "far", cluster::Channel::End::dialled, hear, [] {});
  near->receive(far->sent.front());
  for (std::uint64_t call = 0; call < 3; ++call) sender.send({cluster::Parley::Kind::call, call, 0, 0, "body"});

  std::size_t sound = 0;  // how many frames came first, unchanged and in order
  for (std::size_t count = 0; input.size() >= 3; input.remove_prefix(3), ++count) {
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(input[at]); };
    const auto& frames = byte(0) < 128 ? near->sent : far->sent;
    std::string frame = frames[byte(0) % frames.size()];
    char& changed = frame[byte(1) % frame.size()];
    changed = static_cast<char>(changed ^ input[2]);
    if (sound == count && sound < near->sent.size() && frame == near->sent[sound]) ++sound;
    far->receive(frame);
  }
  invariant(heard + 2 >= sound);
});

}  // namespace
}  // namespace nixie::fuzz
