// The console's files. They hold no data: the page gets all of that from the same actions as any other client.
#include <algorithm>
#include <array>

#include "api/endpoints.h"
#include "base/digest.h"

namespace nixie::embedded {
std::string_view console_page();
std::string_view console_icon();
std::string_view console_script();
std::string_view console_style();
std::string_view console_text_font();
std::string_view console_code_font();
std::string_view console_licenses();
}  // namespace nixie::embedded

namespace nixie::api {
namespace {

constexpr std::string_view console_folder = "/console/";

// Nothing inline, nothing from elsewhere, no text turned into markup, and no framing by another page.
constexpr std::string_view content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types xml-replies";

struct ConsoleFile {
  std::string_view name;
  std::string_view content_type;
  std::string_view (*content)();
};

constexpr std::array console_files{
    ConsoleFile{"", "text/html; charset=utf-8", embedded::console_page},
    ConsoleFile{"icon.svg", "image/svg+xml", embedded::console_icon},
    ConsoleFile{"main.js", "text/javascript; charset=utf-8", embedded::console_script},
    ConsoleFile{"main.css", "text/css; charset=utf-8", embedded::console_style},
    ConsoleFile{"inter-latin-wght-normal.woff2", "font/woff2", embedded::console_text_font},
    ConsoleFile{"jetbrains-mono-latin-wght-normal.woff2", "font/woff2", embedded::console_code_font},
    ConsoleFile{"licenses.txt", "text/plain; charset=utf-8", embedded::console_licenses}};

bool is_for_console(const http::Request& request) {
  if (request.method != "GET" && request.method != "HEAD") return false;
  if (request.path().starts_with(console_folder) || request.path() == "/console") return true;
  // With a query, it is an action of the Query protocol.
  return request.target == "/" && request.header("accept").value_or("").contains("text/html");
}

Task<http::Response> serve_console(Call& call) {
  const std::string_view path = call.request.path();
  if (!path.starts_with(console_folder)) {
    http::Response redirect{.status = 302, .content_type = "text/plain"};
    redirect.add_header("Location", "console/");  // relative, for a proxy that adds a path
    co_return redirect;
  }
  const auto* file = std::ranges::find(console_files, path.substr(console_folder.size()), &ConsoleFile::name);
  if (file == console_files.end()) {
    co_return http::Response{.status = 404, .content_type = "text/plain", .body = "The console has no such file.\n"};
  }
  const std::string tag = fmt::format("\"{:x}\"", hash64(file->content()));
  const bool cached = call.request.header("if-none-match") == tag;
  http::Response response{.status = cached ? 304 : 200, .content_type = file->content_type};
  if (!cached) response.body = file->content();
  response.add_header("ETag", tag);
  response.add_header("Cache-Control", "no-cache");
  response.add_header("Content-Security-Policy", content_security_policy);
  co_return response;
}

}  // namespace

const Endpoint console_endpoint{is_for_console, serve_console, true};

}  // namespace nixie::api
