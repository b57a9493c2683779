#include <array>
#include <stdexcept>

#include <cbor.h>

#include "aws/encode.h"

namespace nixie::aws {
namespace {

// Lists and maps run to an end mark, so that nothing has to be counted first.
class CborWriter final : public Writer {
 public:
  explicit CborWriter(std::string& out) : out_(out) {}

  void text(const Name& name, std::string_view value) override {
    introduce(name);
    append_text(value);
  }

  void literal(const Name& /*name*/, std::string_view /*value*/) override {
    throw std::logic_error("ready-made JSON has no CBOR form");
  }

  void boolean(const Name& name, bool value) override {
    introduce(name);
    append(cbor_encode_bool, value);
  }

  void integer(const Name& name, std::int64_t value) override {
    introduce(name);
    append(value < 0 ? cbor_encode_negint : cbor_encode_uint, value < 0 ? -1 - value : value);
  }

  void real(const Name& name, double value) override {
    introduce(name);
    append(cbor_encode_double, value);
  }

  void time(const Name& name, Timestamp value) override {
    introduce(name);
    append(cbor_encode_tag, 1);
    append(cbor_encode_double, static_cast<double>(epoch_millis(value)) / 1000);
  }

  void blob(const Name& name, std::string_view bytes) override {
    introduce(name);
    append(cbor_encode_bytestring_start, bytes.size());
    out_ += bytes;
  }

  void begin(Container container, const Name& name) override {
    introduce(name);
    append(container == Container::list ? cbor_encode_indef_array_start : cbor_encode_indef_map_start);
    open_.push_back(container);
  }

  void end(Container /*container*/, const Name& /*name*/) override {
    append(cbor_encode_break);
    open_.pop_back();
  }

  void begin_entry(const Name& /*map*/, std::string_view key) override { append_text(key); }
  void end_entry(const Name& /*map*/) override {}

 private:
  void append(auto encoder, auto... value) {
    std::array<unsigned char, 9> head{};
    out_.append(head.begin(), head.begin() + encoder(value..., head.data(), head.size()));
  }

  void append_text(std::string_view value) {
    append(cbor_encode_string_start, value.size());
    out_ += value;
  }

  void introduce(const Name& name) {
    if (!open_.empty() && open_.back() == Container::structure) append_text(name.json);
  }

  std::string& out_;
  std::vector<Container> open_;
};

}  // namespace

std::unique_ptr<Writer> make_cbor_writer(std::string& out) {
  return std::make_unique<CborWriter>(out);
}

}  // namespace nixie::aws
