#include "client/connection.h"

#include <algorithm>
#include <map>
#include <set>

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
constexpr Duration webhook_timeout = 15s;

struct Pending {
  Call call;
  Bytes body;
  Handler<Reply> handler;
  std::optional<Instant> failing_since;
  std::uint32_t tries = 0;
  bool in_doubt = false;
};

std::string_view content_type_of(Api api) {
  if (api == Api::sqs) return "application/x-amz-json-1.0";
  return api == Api::lambda ? "application/json" : "application/x-www-form-urlencoded; charset=utf-8";
}

bool breaks_line(const std::string& header) {
  return header.contains('\r') || header.contains('\n');
}

}  // namespace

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
  std::map<std::pair<Api, std::string>, Route> routes;  // by service and region
  std::multimap<Instant, std::move_only_function<void()>> timers;
  Troubles troubles;
  std::set<Api> answered;
  bool nixie = false;
  Duration skew{};

  [[nodiscard]] Fallible<std::string> endpoint(Api api, std::string_view region) const {
    auto usual = aws_endpoint(api, region, settings.fips, settings.dual_stack);
    return !usual || settings.endpoint(api).empty() ? usual : settings.endpoint(api);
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
    const auto origin = endpoint(call.api, call.region);
    NIXIE_TRY(origin);
    NIXIE_TRY(refresh_credentials(wall_time()));
    const std::string time = aws::amz_date(wall_time());
    auto route = routes.find({call.api, call.region});
    if (route == routes.end() || !time.starts_with(route->second.day)) {
      const std::string day = time.substr(0, 8);
      Route fresh{
          *Url::parse(*origin), day, {credentials->secret_access_key, day, call.region, signing_name_of(call.api)}};
      route = routes.insert_or_assign({call.api, call.region}, std::move(fresh)).first;
    }
    const auto& [url, day, key] = route->second;

    std::vector<aws::SignedHeader> headers{{"host", url.authority}, {"x-amz-date", time}};
    if (!call.get) headers.push_back({"content-type", content_type_of(call.api)});
    if (!credentials->session_token.empty()) headers.push_back({"x-amz-security-token", credentials->session_token});
    if (call.api == Api::sqs) headers.push_back({"x-amz-target", call.target});
    for (const auto& [name, value] : call.headers) headers.push_back({name, value});
    std::ranges::sort(headers, {}, &aws::SignedHeader::name);
    const std::string path =
        call.path.empty() ? url.path : url.path.substr(0, url.path.find_last_not_of('/') + 1) + call.path;
    http::Client::Request request{.url = url.origin() + path + (call.query.empty() ? "" : "?" + call.query),
                                  .body = call.get ? nullptr : pending.body,
                                  .timeout = call.timeout};
    for (const auto& [name, value] : headers) request.headers.push_back(fmt::format("{}: {}", name, value));
    const aws::SignedRequest parts{call.get ? "GET" : "POST", path, call.query, headers, *pending.body, time};
    request.headers.push_back("authorization: " + key.authorization(credentials->access_key_id, parts));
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
    const std::string reason =
        fmt::format("no answer from {}: {}", *endpoint(pending.call.api, pending.call.region), fault.message);
    CallError error = error_of(pending.call, fault.permanent ? Kind::denied : Kind::transient, "", reason);
    error.in_doubt = fault.sent;
    fail(std::move(pending), std::move(error));
  }

  void on_reply(Pending pending, const http::Client::Reply& reply) {
    const Call& call = pending.call;
    answered.insert(call.api);
    const Json json = parser.parse(reply.body.empty() ? std::string_view("{}") : reply.body).value_or(Json());
    const Reply whole{reply.status, json, reply.body, pending.in_doubt, reply.header};
    if (reply.status / 100 != 2) {
      CallError error = error_of(call, whole);
      troubles.throttled += error.kind == Kind::transient && !error.in_doubt ? 1 : 0;
      return fail(std::move(pending), std::move(error));
    }
    if (call.api == Api::sqs && !json.is_object()) {
      CallError error = error_of(call, Kind::refused, "", "the reply is not JSON; is the endpoint SQS?");
      error.in_doubt = true;
      return fail(std::move(pending), std::move(error));
    }
    if (call.api == Api::sqs) nixie = !reply.header("x-nixie-version").empty();
    if (call.target.ends_with("GetQueueAttributes")) note_date(reply.header("date"));
    pending.handler(whole);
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
    const bool patient =
        now - *pending.failing_since < (answered.contains(pending.call.api) ? patience : first_contact_patience);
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

void Connection::post(std::string url, std::vector<std::string> headers, std::string body, Handler<void> handler) {
  if (std::ranges::any_of(headers, breaks_line))
    return handler(std::unexpected(CallError{{"a header has a line break"}}));
  state_->http.post(
      {std::move(url), std::move(headers), share(std::move(body)), webhook_timeout},
      [handler = std::move(handler)](auto reply) mutable {
        if (reply && reply->status / 100 == 2) return handler({});
        const bool passing = reply ? reply->status == 503 || reply->status == 429 : !reply.error().permanent;
        const std::string reason = reply ? fmt::format("it answered HTTP {}", reply->status) : reply.error().message;
        handler(std::unexpected(CallError{{"the webhook failed: " + reason},
                                          passing ? Kind::transient : Kind::refused,
                                          "",
                                          !reply && reply.error().sent}));
      });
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

Fallible<std::string> Connection::endpoint(Api api, std::string_view region) const {
  return state_->endpoint(api, region);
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
