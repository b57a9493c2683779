#include "client/connection.h"

#include <algorithm>
#include <array>
#include <map>

#include <curl/curl.h>

#include "aws/error.h"
#include "aws/sigv4.h"
#include "base/backoff.h"
#include "base/digest.h"
#include "client/endpoint.h"
#include "http/client.h"

namespace nixie::client {
namespace {

using namespace std::chrono_literals;
using Kind = CallError::Kind;

constexpr Backoff retry_backoff{.base = 50ms, .cap = 2s};
constexpr Duration first_contact_patience = 1s;
constexpr Duration refresh_margin = 5min;
constexpr std::string_view content_type = "application/x-amz-json-1.0";

struct Pending {
  Connection::Call call;
  Bytes body;
  Handler<Connection::Reply> handler;
  std::optional<Instant> failing_since;
  std::uint32_t tries = 0;
  bool in_doubt = false;
};

std::string_view action_of(const Connection::Call& call) {
  return std::string_view(call.target).substr(call.target.find('.') + 1);
}

CallError error_of(const Connection::Call& call, Kind kind, std::string code, std::string_view reason) {
  std::string message = fmt::format("{} on {} failed: {}", action_of(call), call.resource, reason);
  return {{std::move(message)}, kind, std::move(code)};
}

// What to do about a refusal.
std::string advice(const Connection::Call& call, std::string_view code) {
  std::string_view action = action_of(call);
  if (action.ends_with("Batch")) action.remove_suffix(5);
  if (code.contains("Kms") || code.starts_with("KMS")) {
    return "The queue's key must be enabled and allow kms:Decrypt and kms:GenerateDataKey";
  }
  if (code.contains("AccessDenied")) return fmt::format("It needs the permission sqs:{} on {}", action, call.resource);
  return "Check the credentials, the profile and this machine's clock";
}

CallError error_of(const Connection::Call& call, int status, Json json) {
  const std::string type = json["__type"].text();
  const std::string code = type.empty() ? fmt::format("HTTP {}", status) : type.substr(type.find('#') + 1);
  const std::string text = (json["message"] ? json["message"] : json["Message"]).text();
  const std::string reason = aws::excerpt(text.empty() ? code : fmt::format("{} ({})", text, code));
  if (status >= 500 || status == 429 || status == 408 || is_throttling(code)) {
    CallError error = error_of(call, Kind::transient, code, reason);
    error.in_doubt = status >= 500 && !is_throttling(code);
    return error;
  }
  if (code == "QueueDoesNotExist" || code.ends_with("NonExistentQueue")) {
    return error_of(call, Kind::no_such_queue, code, reason);
  }
  constexpr std::array denials{"AccessDenied",    "Token",          "Signature", "UnrecognizedClient",
                               "InvalidSecurity", "RequestExpired", "Kms",       "KMS"};
  const bool denied = std::ranges::any_of(denials, [&](const char* part) { return code.contains(part); });
  if (!denied && (status != 403 || code == "OverLimit")) return error_of(call, Kind::refused, code, reason);
  return error_of(call, Kind::denied, code, fmt::format("{}. {}", reason, advice(call, code)));
}

}  // namespace

bool is_throttling(std::string_view code) {
  return code.contains("Throttl") || code == "RequestLimitExceeded" || code == "TooManyRequestsException";
}

struct Connection::State {
  struct Route {
    Url url;
    std::string day;
    aws::SigningKey key;
  };

  Settings settings;
  http::Client http{settings.ca_bundle};
  JsonParser parser;
  std::optional<Credentials> credentials = settings.keys;
  Timestamp refresh_at = settings.keys ? never : Timestamp();
  std::map<std::string, Route> routes;  // by region
  std::multimap<Instant, std::move_only_function<void()>> timers;
  Troubles troubles;
  bool answered = false;
  bool nixie = false;
  Duration skew{};

  [[nodiscard]] Fallible<std::string> endpoint(std::string_view region) const {
    auto usual = sqs_endpoint(region, settings.fips, settings.dual_stack);
    return !usual || settings.endpoint.empty() ? usual : settings.endpoint;
  }

  Fallible<> refresh_credentials(Timestamp now) {
    if (now < refresh_at) return {};
    auto fresh = export_credentials(settings.profile);
    if (!fresh && (!credentials || credentials->expires <= now)) return std::unexpected(fresh.error());
    if (fresh) credentials = std::move(*fresh);
    // The aws CLI hands out cached credentials until they are nearly spent, so ask more often towards the end.
    refresh_at = std::max(now + 1s, credentials->expires - std::min(refresh_margin, (credentials->expires - now) / 2));
    routes.clear();
    return {};
  }

  Fallible<http::Client::Request> sign(const Pending& pending) {
    const Call& call = pending.call;
    NIXIE_TRY(endpoint(call.region));
    NIXIE_TRY(refresh_credentials(wall_time()));
    const std::string time = aws::amz_date(wall_time());
    auto route = routes.find(call.region);
    if (route == routes.end() || !time.starts_with(route->second.day)) {
      const std::string day = time.substr(0, 8);
      Route fresh{*Url::parse(*endpoint(call.region)), day, {credentials->secret_access_key, day, call.region, "sqs"}};
      route = routes.insert_or_assign(call.region, std::move(fresh)).first;
    }
    const auto& [url, day, key] = route->second;

    std::vector<aws::SignedHeader> headers{
        {"content-type", content_type}, {"host", url.authority}, {"x-amz-date", time}};
    if (!credentials->session_token.empty()) headers.push_back({"x-amz-security-token", credentials->session_token});
    headers.push_back({"x-amz-target", call.target});
    http::Client::Request request{.url = url.origin() + url.path, .body = pending.body, .timeout = call.timeout};
    for (const auto& [name, value] : headers) request.headers.push_back(fmt::format("{}: {}", name, value));
    const aws::SignedRequest parts{"POST", url.path, "", headers, *pending.body, time};
    request.headers.push_back("authorization: " + key.authorization(credentials->access_key_id, parts));
    const auto breaks_line = [](const std::string& header) { return header.contains('\r') || header.contains('\n'); };
    if (std::ranges::any_of(request.headers, breaks_line)) return failure("the AWS credentials contain a line break");
    return request;
  }

  void start(Pending pending) {
    auto request = sign(pending);
    if (!request) {
      timers.emplace(Instant(), [pending = std::move(pending), error = request.error()]() mutable {
        pending.handler(std::unexpected(CallError{error, Kind::denied}));
      });
      return;
    }
    http.post(std::move(*request), [this, pending = std::move(pending)](auto reply) mutable {
      reply ? on_reply(std::move(pending), *reply) : on_fault(std::move(pending), reply.error());
    });
  }

  void on_fault(Pending pending, const http::Client::Fault& fault) {
    const std::string reason = fmt::format("no answer from {}: {}", *endpoint(pending.call.region), fault.message);
    CallError error = error_of(pending.call, fault.permanent ? Kind::denied : Kind::transient, "", reason);
    error.in_doubt = fault.sent;
    fail(std::move(pending), std::move(error));
  }

  void on_reply(Pending pending, const http::Client::Reply& reply) {
    answered = true;
    const Json json = parser.parse(reply.body.empty() ? std::string_view("{}") : reply.body).value_or(Json());
    if (reply.status != 200) {
      CallError error = error_of(pending.call, reply.status, json);
      troubles.throttled += error.kind == Kind::transient && !error.in_doubt ? 1 : 0;
      return fail(std::move(pending), std::move(error));
    }
    if (!json.is_object()) {
      CallError error = error_of(pending.call, Kind::refused, "", "the reply is not JSON; is the endpoint SQS?");
      error.in_doubt = true;
      return fail(std::move(pending), std::move(error));
    }
    nixie = !reply.header("x-nixie-version").empty();
    if (pending.call.target.ends_with("GetQueueAttributes")) note_date(reply.header("date"));
    pending.handler(Reply{json, reply.body, pending.in_doubt});
  }

  void note_date(std::string_view header) {
    const std::time_t seconds = curl_getdate(std::string(header).c_str(), nullptr);
    if (seconds < 0) return;
    // The header is rounded down to a second, and a server may cache it for another.
    const Duration behind = from_epoch_millis(seconds * 1000) - wall_time();
    skew = behind > 0s || behind < -3s ? behind + 1s : 0s;
  }

  void fail(Pending pending, CallError error) {
    troubles.lost_replies += error.in_doubt ? 1 : 0;
    error.in_doubt = pending.in_doubt |= error.in_doubt;
    const Instant now = Clock::now();
    pending.failing_since = pending.failing_since.value_or(now);
    const bool patient = now - *pending.failing_since < (answered ? patience : first_contact_patience);
    if (error.kind != Kind::transient || !pending.call.repeatable || !patient) {
      return pending.handler(std::unexpected(std::move(error)));
    }
    const Instant due = now + retry_backoff.delay(pending.tries++, random64());
    timers.emplace(due, [this, pending = std::move(pending)]() mutable { start(std::move(pending)); });
  }
};

Connection::Connection(Settings settings) : state_(std::make_unique<State>(std::move(settings))) {}
Connection::~Connection() = default;

void Connection::call(Call call, Handler<Reply> handler) {
  Bytes body = share(std::move(call.body));
  state_->start({std::move(call), std::move(body), std::move(handler)});
}

void Connection::flush() {
  state_->http.flush();
}

void Connection::run(Duration longest) {
  auto& timers = state_->timers;
  if (!timers.empty()) {
    longest = std::clamp(std::chrono::ceil<Duration>(timers.begin()->first - Clock::now()), 0ms, longest);
  }
  state_->http.run(longest);
  while (!timers.empty() && timers.begin()->first <= Clock::now()) timers.extract(timers.begin()).mapped()();
}

const Settings& Connection::settings() const {
  return state_->settings;
}

Fallible<std::string> Connection::endpoint(std::string_view region) const {
  return state_->endpoint(region);
}

Connection::Troubles Connection::troubles() const {
  return state_->troubles;
}

bool Connection::is_nixie() const {
  return state_->nixie;
}

Timestamp Connection::server_time() const {
  return wall_time() + state_->skew;
}

}  // namespace nixie::client
