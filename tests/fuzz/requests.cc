// What any client can send: HTTP, signatures, and the bodies of each protocol.
#include <map>

#include <pugixml.hpp>

#include "access/signature.h"
#include "aws/decode.h"
#include "aws/encode.h"
#include "aws/message_attributes.h"
#include "aws/sigv4.h"
#include "base/encoding.h"
#include "base/pack.h"
#include "base/text.h"
#include "http/request_parser.h"
#include "target.h"

namespace nixie::fuzz {
namespace {

// The requests in `bytes`, up to any refusal, when they arrive `step` bytes at a time.
std::vector<std::string> requests_in(std::string_view bytes, std::size_t step) {
  std::vector<std::string> found;
  http::Request request;
  http::RequestParser parser(request, [](const http::Request&) { return std::size_t{256}; });
  for (std::size_t used = 0, arrived = 0; used < bytes.size();) {
    arrived = std::min(arrived + step, bytes.size());
    const auto fed = parser.feed(bytes.substr(used, arrived - used));
    if (!fed) break;
    used += *fed;
    invariant(used <= arrived && request.body.size() <= 256);
    if (parser.is_done()) {
      found.push_back(packed(request));
      parser.start_next();
    } else if (arrived == bytes.size()) {
      break;
    }
  }
  return found;
}

const Target http_request(
    "http",
    {"POST /a?b=c HTTP/1.1\r\nHost: h\r\nContent-Length: 2\r\n\r\n{}GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
     "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\nA: b\r\n c\r\n\r\n2;x=y\r\n{}\r\n0\r\nTrailer: t\r\n\r\n"},
    [](std::string_view input) { invariant(requests_in(input, input.size()) == requests_in(input, 3)); });

constexpr std::string_view signing_time = "20300131T120000Z";

bool is_accepted(std::string_view path, std::string_view query, std::string_view body,
                 const std::map<std::string_view, std::string>& headers) {
  static access::Keyring keys("000000000000");
  static const auto loaded = keys.load(file_with("- {id: key, secret: secret, role: admin}").name()).value();
  const auto header = [&](std::string_view name) { return headers.contains(name) ? headers.at(name) : ""; };
  invariant(loaded == 1);
  const Timestamp now = aws::parse_amz_date(signing_time).value();
  return access::verify_signature({"POST", path, query, body, header}, keys, now).has_value();
}

// No seed has a right signature, and no mutation can find one.
const Target forged_signature(
    "forged-signature",
    {"\n20300131T120000Z\nAWS4-HMAC-SHA256 Credential=key/20300131/r/sqs/aws4_request, "
     "SignedHeaders=host;x-amz-date, Signature=00",
     "X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential=fn:f:admin%2F20300131%2Fr%2Fsqs%2Faws4_request&"
     "X-Amz-Date=20300131T120000Z&X-Amz-Expires=60&X-Amz-SignedHeaders=host&X-Amz-Signature=00"},
    [](std::string_view input) {
      const auto [query, time, authorization] = parts_of<3>(input);
      invariant(!is_accepted("/", query, "", {{"authorization", authorization}, {"x-amz-date", time}, {"host", "h"}}));
    });

const Target signature("signature", {"/a/../b%20c/\nb=%7E+&a&a=1\n h  1\n{}"}, [](std::string_view input) {
  static const aws::SigningKey key("secret", signing_time.substr(0, 8), "r", "sqs");
  const auto [path, query, host, body] = parts_of<4>(input);
  const std::array signed_headers{aws::SignedHeader{"host", host}};
  const std::string authorization = key.authorization("key", {"POST", path, query, signed_headers, body, signing_time});
  std::map<std::string_view, std::string> headers{
      {"authorization", authorization}, {"host", host}, {"x-amz-date", std::string(signing_time)}};
  invariant(is_accepted(path, query, body, headers));
  invariant(!is_accepted(path + "/x", query, body, headers) && !is_accepted(path, query + "&x", body, headers));
  invariant(!is_accepted(path, query, body + "x", headers));

  const std::string presigned = fmt::format(
      "{}&X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential=key/20300131/r/sqs/aws4_request&X-Amz-Date={}&"
      "X-Amz-Expires=60&X-Amz-SignedHeaders=host",
      query, signing_time);
  const std::string proof = key.signature({"POST", path, presigned, signed_headers, body, signing_time});
  if (query.contains("X-Amz-Signature")) return;
  invariant(is_accepted(path, presigned + "&X-Amz-Signature=" + proof, body, {{"host", host}}));
});

// A request with a field of each type.
struct Everything {
  struct Item {
    std::string text;
    std::optional<aws::Blob> blob;
    std::vector<std::int64_t> integers;

    void describe(auto& field) {
      field("S", text);
      field("B", blob);
      field("I", integers);
    }
  };
  std::vector<Item> list;
  std::map<std::string, Item> map;
  std::optional<double> real;
  std::optional<Timestamp> time;
  std::optional<bool> flag;

  void describe(auto& field) {
    field("L", list);
    field("M", map);
    field("R", real);
    field("T", time);
    field("F", flag);
  }
};

// What is decoded from one protocol must come through the others unchanged.
void check_document(const aws::Node& document) {
  const auto decode = [](const aws::Node& node) {
    return aws::Decoder(aws::UnknownMembers::refuse).decode<Everything>(node);
  };
  auto request = decode(document);
  if (!request) return invariant(printable(request.error().message) == request.error().message);
  const std::string json = aws::to_json(*request);
  if (!is_utf8(json)) return;
  invariant(aws::to_json(aws::from_json<Everything>(json).value()) == json);

  std::string cbor;
  aws::encode(*aws::make_cbor_writer(cbor), "", *request);
  aws::CborDocument reread;
  invariant(reread.parse(cbor) && aws::to_json(decode(reread.root()).value()) == json);
}

const Target query(
    "query",
    {"L.1.S=a+b%21&L.2.B=AAE%3D&L.2.I.1=-5&M.1.Name=k&M.1.Value.S=v&R=1e3&T=2030-01-31T12:00:00.5%2B01:00&F=true",
     "L.member.1.I=7&M.entry.1.key=k&M.entry.1.value.S=v&T=1.5"},
    [](std::string_view input) {
      if (aws::QueryDocument document; document.add(input)) check_document(document.root());
    });

const Target json("json",
                  {R"({"L":[{"S":"a\n\u00e9","B":"AAE=","I":[-5,"6"]}],"M":{"k":{}},"R":1e3,"T":1.5,"F":true})"},
                  [](std::string_view input) {
                    const std::string body(input);
                    if (const auto document = aws::parse_json(body)) check_document(*document);
                  });

const Target cbor("cbor",
                  {"\xa4\x61L\x81\xbf\x61S\x7f\x61x\x61y\xff\x61\x42\x41z\x61I\x9f\x20\x18\x64\xff\xff"
                   "\x61R\xf9\x3c\x01\x61T\xc1\x05\x61\x46\xf5"},
                  [](std::string_view input) {
                    if (aws::CborDocument document; document.parse(input)) check_document(document.root());
                  });

// Any text of a message comes through each protocol's escapes.
const Target escapes("escapes", {"a&b=<c>\"\\ \r\n\t\xc3\xa9+%41"}, [](std::string_view input) {
  if (!aws::is_message_text(input)) return;
  Everything::Item item{std::string(input)};
  invariant(aws::from_json<Everything::Item>(aws::to_json(item)).value().text == input);

  aws::QueryDocument form;
  invariant(form.add("S=" + percent_encode(input)) && form.text("S") == input);

  std::string xml;
  aws::encode(*aws::make_xml_writer(xml), "Item", item);
  pugi::xml_document tree;
  invariant(tree.load_string(xml.c_str(), pugi::parse_default | pugi::parse_ws_pcdata));
  invariant(tree.child("Item").child_value("S") == input);
});

}  // namespace
}  // namespace nixie::fuzz
