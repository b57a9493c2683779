#include "http/client.h"

#include <array>
#include <cstdlib>

#include <curl/curl.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include "base/log.h"

namespace nixie::http {
namespace {

constexpr long max_idle_connections = 256;
constexpr long connect_timeout_ms = 10'000;
constexpr std::size_t reply_start_bytes = 256;

// One request at a time on a handle that is used again and again.
struct Transfer {
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
  const std::function<bool(const sockaddr&)>* allowed = nullptr;
  bool forbidden = false;
  bool mail = false;
  Bytes body;
  std::string_view unsent;  // of a mail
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

std::size_t keep_start(const char* data, std::size_t /*one*/, std::size_t size, void* context) {
  std::string& reply = static_cast<Transfer*>(context)->reply;
  reply.append(data, std::min(size, reply_start_bytes - reply.size()));
  return size;
}

std::size_t read_mail(char* buffer, std::size_t /*one*/, std::size_t size, void* context) {
  std::string_view& unsent = static_cast<Transfer*>(context)->unsent;
  size = unsent.copy(buffer, size);
  unsent.remove_prefix(size);
  return size;
}

// Judges the address that a name has resolved to, so that no second look-up can give another.
curl_socket_t open_if_allowed(void* context, curlsocktype /*purpose*/, curl_sockaddr* address) {
  auto& transfer = *static_cast<Transfer*>(context);
  transfer.forbidden = !(*transfer.allowed)(address->addr);
  return transfer.forbidden ? CURL_SOCKET_BAD
                            : socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

// When a kept-alive connection closes without a reply, libcurl repeats the request unasked. That would hide a
// duplicate.
int before_write(void* context, char* /*peer*/, char* /*local*/, int /*peer_port*/, int /*local_port*/) {
  auto& transfer = *static_cast<Transfer*>(context);
  if (transfer.allowed != nullptr) transfer.writes = 0;
  return ++transfer.writes == 1 ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

Client::Fault fault_of(const Transfer& transfer, CURLcode code, long status) {
  if (transfer.forbidden && code == CURLE_COULDNT_CONNECT) return {"the address is not allowed", false, true};
  if (code == CURLE_WRITE_ERROR) return {fmt::format("the reply is over {} MiB", Client::max_reply_bytes >> 20), true};
  const char* message = transfer.error[0] != '\0' ? transfer.error.data() : curl_easy_strerror(code);
  if (transfer.mail && status >= 400) return {fmt::format("SMTP {}: {}", status, message), true, status >= 550};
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
  std::function<bool(const sockaddr&)> allowed;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(), curl_multi_cleanup};
  std::vector<std::unique_ptr<Transfer>> transfers;
  std::vector<Transfer*> spare;

  ~State() {
    for (const auto& transfer : transfers) curl_multi_remove_handle(multi.get(), transfer->easy.get());
  }

  // The caller sets what is particular to its protocol.
  Transfer& begin(const std::string& url, Bytes body, Duration timeout, Handler handler) {
    if (spare.empty()) spare.push_back(&new_transfer());
    Transfer& transfer = *spare.back();
    spare.pop_back();
    transfer.body = std::move(body);
    transfer.handler = std::move(handler);
    transfer.writes = 0;
    transfer.forbidden = false;
    curl_easy_setopt(transfer.easy.get(), CURLOPT_URL, url.c_str());
    curl_easy_setopt(transfer.easy.get(), CURLOPT_TIMEOUT_MS, static_cast<long>(timeout.count()));
    invariant(curl_multi_add_handle(multi.get(), transfer.easy.get()) == CURLM_OK);
    return transfer;
  }

  Transfer& new_transfer() {
    Transfer& transfer = *transfers.emplace_back(std::make_unique<Transfer>());
    CURL* easy = transfer.easy.get();
    curl_easy_setopt(easy, CURLOPT_PRIVATE, &transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, allowed ? keep_start : on_data);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_write);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, &transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer.error.data());
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, connect_timeout_ms);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 64L << 10);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    if (allowed) {
      transfer.allowed = &allowed;
      curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_if_allowed);
      curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, &transfer);
      curl_easy_setopt(easy, CURLOPT_PROXY, "");
    }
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
      handler(std::unexpected(fault_of(*transfer, code, status)));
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

Client::Client(std::string ca_bundle) : Client(std::move(ca_bundle), nullptr) {}

Client::Client(std::string ca_bundle, std::function<bool(const sockaddr&)> allowed)
    : state_(std::make_unique<State>()) {
  state_->allowed = std::move(allowed);
  state_->ca_bundle = std::move(ca_bundle);
  curl_multi_setopt(state_->multi.get(), CURLMOPT_MAXCONNECTS, max_idle_connections);
}

Client::~Client() = default;

void Client::post(Request request, Handler handler) {
  Transfer& transfer = state_->begin(request.url, std::move(request.body), request.timeout, std::move(handler));
  invariant(!transfer.mail);
  transfer.headers.reset(curl_slist_append(nullptr, "Expect:"));
  for (const std::string& header : request.headers) curl_slist_append(transfer.headers.get(), header.c_str());

  CURL* easy = transfer.easy.get();
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer.headers.get());
  if (transfer.body) {
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE, static_cast<long>(transfer.body->size()));
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, transfer.body->data());
  } else {
    curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
  }
  if (state_->allowed) return;
  // The aws CLI reads this variable in upper case too; libcurl does so for all the others.
  const bool upper_case = request.url.starts_with("http:") && std::getenv("http_proxy") == nullptr;
  curl_easy_setopt(easy, CURLOPT_PROXY, upper_case ? std::getenv("HTTP_PROXY") : nullptr);
}

void Client::send(Mail mail, Handler handler) {
  Transfer& transfer = state_->begin(mail.url, std::move(mail.text), mail.timeout, std::move(handler));
  transfer.mail = true;
  transfer.unsent = *transfer.body;
  transfer.headers.reset(curl_slist_append(nullptr, mail.to.c_str()));

  CURL* easy = transfer.easy.get();
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "smtp,smtps");
  curl_easy_setopt(easy, CURLOPT_USE_SSL, static_cast<long>(mail.encrypted ? CURLUSESSL_ALL : CURLUSESSL_NONE));
  curl_easy_setopt(easy, CURLOPT_MAIL_FROM, mail.from.c_str());
  curl_easy_setopt(easy, CURLOPT_MAIL_RCPT, transfer.headers.get());
  curl_easy_setopt(easy, CURLOPT_READFUNCTION, read_mail);
  curl_easy_setopt(easy, CURLOPT_READDATA, &transfer);
  curl_easy_setopt(easy, CURLOPT_UPLOAD, 1L);
  // Mail servers soon drop an idle connection, which would cost the next mail an attempt.
  curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
}

void Client::wake() {
  curl_multi_wakeup(state_->multi.get());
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
