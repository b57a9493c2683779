#include "http/client.h"

#include <array>
#include <cstdlib>

#include <curl/curl.h>

#include "base/log.h"

namespace nixie::http {
namespace {

constexpr long max_idle_connections = 256;
constexpr long connect_timeout_ms = 10'000;

// One request at a time on a handle that is used again and again.
struct Transfer {
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
  Bytes body;
  std::string reply;
  Client::Handler handler;
  int writes = 0;
  std::array<char, CURL_ERROR_SIZE> error{};
};

std::size_t on_data(const char* data, std::size_t /*one*/, std::size_t size, void* context) {
  std::string& reply = static_cast<Transfer*>(context)->reply;
  if (reply.size() + size > Client::max_reply_bytes) return 0;
  reply.append(data, size);
  return size;
}

// When a kept-alive connection closes without a reply, libcurl repeats the request unasked. That would hide a
// duplicate.
int before_write(void* context, char* /*peer*/, char* /*local*/, int /*peer_port*/, int /*local_port*/) {
  return ++static_cast<Transfer*>(context)->writes == 1 ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

Client::Fault fault_of(const Transfer& transfer, CURLcode code) {
  const char* message = transfer.error[0] != '\0' ? transfer.error.data() : curl_easy_strerror(code);
  return {.message = transfer.writes > 1 ? "the connection closed without a reply" : message,
          .sent = transfer.writes > 0,
          .permanent = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
                       code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL};
}

std::string_view header_of(CURL* easy, const char* name) {
  curl_header* header = nullptr;
  return curl_easy_header(easy, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK ? header->value : "";
}

}  // namespace

struct Client::State {
  std::string ca_bundle;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(), curl_multi_cleanup};
  std::vector<std::unique_ptr<Transfer>> transfers;
  std::vector<Transfer*> spare;

  Transfer& take_transfer() {
    if (!spare.empty()) {
      Transfer* transfer = spare.back();
      spare.pop_back();
      return *transfer;
    }
    Transfer& transfer = *transfers.emplace_back(std::make_unique<Transfer>());
    CURL* easy = transfer.easy.get();
    curl_easy_setopt(easy, CURLOPT_PRIVATE, &transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_write);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, &transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer.error.data());
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, connect_timeout_ms);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 64L << 10);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    if (!ca_bundle.empty()) {
      curl_easy_setopt(easy, CURLOPT_CAINFO, ca_bundle.c_str());
      curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
    }
    return transfer;
  }

  void finish(CURL* easy, CURLcode code) {
    Transfer* transfer = nullptr;
    long status = 0;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &transfer);
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    curl_multi_remove_handle(multi.get(), easy);
    Handler handler = std::move(transfer->handler);
    if (code == CURLE_OK) {
      const auto header = [easy](const char* name) { return header_of(easy, name); };
      handler(Reply{static_cast<int>(status), transfer->reply, header});
    } else {
      handler(std::unexpected(fault_of(*transfer, code)));
    }
    transfer->body.reset();
    std::string().swap(transfer->reply);
    spare.push_back(transfer);
  }

  bool finish_all() {
    bool any = false;
    int left = 0;
    while (const CURLMsg* done = curl_multi_info_read(multi.get(), &left)) {
      finish(done->easy_handle, done->data.result);
      any = true;
    }
    return any;
  }
};

Client::Client(std::string ca_bundle) : state_(std::make_unique<State>()) {
  state_->ca_bundle = std::move(ca_bundle);
  curl_multi_setopt(state_->multi.get(), CURLMOPT_MAXCONNECTS, max_idle_connections);
}

Client::~Client() = default;

void Client::post(Request request, Handler handler) {
  Transfer& transfer = state_->take_transfer();
  transfer.body = std::move(request.body);
  transfer.handler = std::move(handler);
  transfer.writes = 0;
  transfer.headers.reset(curl_slist_append(nullptr, "Expect:"));
  for (const std::string& header : request.headers) curl_slist_append(transfer.headers.get(), header.c_str());

  CURL* easy = transfer.easy.get();
  curl_easy_setopt(easy, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer.headers.get());
  curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE, static_cast<long>(transfer.body->size()));
  curl_easy_setopt(easy, CURLOPT_POSTFIELDS, transfer.body->data());
  curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
  // The aws CLI reads this variable in upper case too; libcurl does so for all the others.
  const bool upper_case = request.url.starts_with("http:") && std::getenv("http_proxy") == nullptr;
  curl_easy_setopt(easy, CURLOPT_PROXY, upper_case ? std::getenv("HTTP_PROXY") : nullptr);
  invariant(curl_multi_add_handle(state_->multi.get(), easy) == CURLM_OK);
}

void Client::flush() {
  int running = 0;
  curl_multi_perform(state_->multi.get(), &running);
}

void Client::run(Duration patience) {
  if (state_->finish_all()) return;
  curl_multi_poll(state_->multi.get(), nullptr, 0, static_cast<int>(patience.count()), nullptr);
  flush();
  state_->finish_all();
}

}  // namespace nixie::http
