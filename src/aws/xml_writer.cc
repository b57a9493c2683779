#include "aws/encode.h"
#include "aws/escape.h"

namespace nixie::aws {
namespace {

// SQS's form of the Query protocol, whose lists and maps have no element of their own.
class XmlWriter final : public Writer {
 public:
  explicit XmlWriter(std::string& out) : out_(out) {}

  void text(const Name& name, std::string_view value) override { element(name.query, value); }
  void literal(const Name& name, std::string_view value) override { element(name.query, value); }

  void begin(Container container, const Name& name) override {
    if (container == Container::structure) open(name.query);
  }

  void end(Container container, const Name& name) override {
    if (container == Container::structure) close(name.query);
  }

  void begin_entry(const Name& map, std::string_view key) override {
    open(map.query);
    element(map.key, key);
  }

  void end_entry(const Name& map) override { close(map.query); }

 private:
  void open(std::string_view tag) { out_.append("<").append(tag).append(">"); }
  void close(std::string_view tag) { out_.append("</").append(tag).append(">"); }

  // A parser would turn a literal carriage return into a line feed.
  static std::string_view escape_of(const char& c) {
    switch (c) {
      case '&':
        return "&amp;";
      case '<':
        return "&lt;";
      case '>':
        return "&gt;";
      case '"':
        return "&quot;";
      case '\r':
        return "&#xD;";
      default:
        return {&c, 1};
    }
  }

  void element(std::string_view tag, std::string_view value) {
    open(tag);
    append_escaped<'&', '<', '>', '"'>(out_, value, [](std::string& out, const char& c) { out += escape_of(c); });
    close(tag);
  }

  std::string& out_;
};

}  // namespace

std::unique_ptr<Writer> make_xml_writer(std::string& out) {
  return std::make_unique<XmlWriter>(out);
}

}  // namespace nixie::aws
