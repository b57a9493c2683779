#include "aws/encode.h"
#include "aws/escape.h"
#include "aws/iso_time.h"

namespace nixie::aws {
namespace {

const Escaper<'&', '<', '>', '"'> xml_escaper([](char c) -> std::string {
  if (c == '&') return "&amp;";
  if (c == '<') return "&lt;";
  if (c == '>') return "&gt;";
  if (c == '"') return "&quot;";
  // A parser would turn a literal carriage return into a line feed.
  return c == '\r' ? "&#xD;" : std::string(1, c);
});

class XmlWriter final : public Writer {
 public:
  XmlWriter(std::string& out, QueryLayout layout) : out_(out), wrapped_(layout == QueryLayout::wrapped) {}

  void text(const Name& name, std::string_view value) override { element(tag_of(name), value); }
  void literal(const Name& name, std::string_view value) override { text(name, value); }
  void time(const Name& name, Timestamp value) override { text(name, iso_time(value)); }

  void begin(Container container, const Name& name) override {
    if (wrapped_ || container == Container::structure) open(tag_of(name));
    if (wrapped_) open_.push_back(container);
  }

  // The outermost element may have been opened by the caller.
  void end(Container container, const Name& name) override {
    if (!open_.empty()) open_.pop_back();
    if (wrapped_ || container == Container::structure) close(tag_of(name));
  }

  void begin_entry(const Name& map, std::string_view key) override {
    open(wrapped_ ? "entry" : map.query);
    element(wrapped_ ? "key" : map.key, key);
  }

  void end_entry(const Name& map) override { close(wrapped_ ? "entry" : map.query); }

 private:
  [[nodiscard]] std::string_view tag_of(const Name& name) const {
    if (open_.empty() || open_.back() == Container::structure) return wrapped_ ? name.json : name.query;
    return open_.back() == Container::list ? "member" : "value";
  }

  void open(std::string_view tag) { out_.append("<").append(tag).append(">"); }
  void close(std::string_view tag) { out_.append("</").append(tag).append(">"); }

  void element(std::string_view tag, std::string_view value) {
    open(tag);
    xml_escaper.append(out_, value);
    close(tag);
  }

  std::string& out_;
  bool wrapped_;
  std::vector<Container> open_;  // only if wrapped
};

}  // namespace

std::unique_ptr<Writer> make_xml_writer(std::string& out, QueryLayout layout) {
  return std::make_unique<XmlWriter>(out, layout);
}

}  // namespace nixie::aws
