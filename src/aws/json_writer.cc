#include <fmt/core.h>

#include "aws/encode.h"
#include "aws/escape.h"

namespace nixie::aws {
namespace {

const Escaper<'"', '\\'> json_escaper([](char c) {
  if (c == '\n') return std::string("\\n");
  return c < ' ' ? fmt::format("\\u{:04x}", int{c}) : std::string{'\\', c};
});

class JsonWriter final : public Writer {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  void text(const Name& name, std::string_view value) override {
    introduce(name);
    append_string(value);
  }

  void literal(const Name& name, std::string_view value) override {
    introduce(name);
    out_ += value;
  }

  void begin(Container container, const Name& name) override {
    introduce(name);
    out_ += container == Container::list ? '[' : '{';
    open_.push_back(static_cast<char>(container));
  }

  void end(Container container, const Name& /*name*/) override {
    out_ += container == Container::list ? ']' : '}';
    open_.pop_back();
  }

  void begin_entry(const Name& /*map*/, std::string_view key) override {
    separate();
    append_string(key);
    out_ += ':';
  }

  void end_entry(const Name& /*map*/) override {}

 private:
  void separate() {
    if (out_.back() != '{' && out_.back() != '[') out_ += ',';
  }

  void introduce(const Name& name) {
    if (open_.empty() || open_.back() == static_cast<char>(Container::map)) return;
    separate();
    if (open_.back() == static_cast<char>(Container::structure)) out_.append("\"").append(name.json).append("\":");
  }

  void append_string(std::string_view value) {
    out_ += '"';
    json_escaper.append(out_, value);
    out_ += '"';
  }

  std::string& out_;
  std::string open_;  // a Container each
};

}  // namespace

std::unique_ptr<Writer> make_json_writer(std::string& out) {
  return std::make_unique<JsonWriter>(out);
}

}  // namespace nixie::aws
