#include "store/postgres/database.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <libpq-fe.h>
#include <poll.h>

#include "base/bytes.h"

namespace nixie::store::postgres {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto longest_idle = 10s;
constexpr std::size_t slowest_bytes_per_ms = 10'000;

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  return text.erase(text.find_last_not_of(' ') + 1);
}

}  // namespace

std::string bigint(std::uint64_t value) {
  std::string bytes;
  ByteWriter(bytes).fixed(value);
  return bytes;
}

std::string bytea_array(std::span<const std::string_view> items) {
  constexpr std::size_t bytea_type = 17;
  std::size_t size = 20;
  for (const std::string_view item : items) size += 4 + item.size();
  std::string bytes;
  bytes.reserve(size);
  const auto add = [&](std::size_t number) { bytes.append(bigint(number), 4); };
  // One dimension, no nulls, the type, the length and the first index.
  for (const std::size_t field : std::array<std::size_t, 5>{1, 0, bytea_type, items.size(), 1}) add(field);
  for (const std::string_view item : items) {
    add(item.size());
    bytes += item;
  }
  return bytes;
}

std::string_view Row::bytes(int column) const {
  return {PQgetvalue(result, index, column), static_cast<std::size_t>(PQgetlength(result, index, column))};
}

std::uint64_t Row::number(int column) const {
  std::uint64_t value = 0;
  for (const char byte : bytes(column)) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

class Database::Connection {
 public:
  Connection(const std::string& url, const std::atomic<std::uint64_t>& troubles) : troubles_(troubles) {
    // The URL comes last, so what it sets wins.
    const std::vector<const char*> names{
        "connect_timeout",      "tcp_user_timeout", "keepalives_idle", "keepalives_interval",
        "target_session_attrs", "application_name", "dbname",          nullptr};
    const std::vector<const char*> values{"2", "6000", "2", "1", "read-write", "nixie", url.c_str(), nullptr};
    link_.reset(PQconnectdbParams(names.data(), values.data(), 1));
    PQsetnonblocking(link_.get(), 1);
    PQsetNoticeReceiver(link_.get(), note_warning, &warning_);
  }

  [[nodiscard]] bool is_open() const { return PQstatus(link_.get()) == CONNECTION_OK; }
  [[nodiscard]] bool is_ready() const { return PQtransactionStatus(link_.get()) == PQTRANS_IDLE; }

  // An idle connection has something to read once the server has closed it.
  [[nodiscard]] bool is_stale() const { return Clock::now() > used_at_ + longest_idle || wait(POLLIN, 0ms); }

  [[nodiscard]] std::unexpected<Failure> problem() const {
    return failure("cannot reach the database: {}", one_line(PQerrorMessage(link_.get())));
  }

  Fallible<> execute(const Statement& statement, const Visit& visit, bool row_by_row) {
    std::vector<const char*> values;
    std::vector<int> sizes;
    Duration patience = statement.patience;
    for (const std::string& parameter : statement.parameters) {
      values.push_back(parameter.data());
      sizes.push_back(static_cast<int>(parameter.size()));
      patience += Duration(parameter.size() / slowest_bytes_per_ms);
    }
    const std::vector<int> binary(values.size(), 1);
    warning_.clear();
    if (PQsendQueryParams(link_.get(), statement.sql, static_cast<int>(values.size()), nullptr, values.data(),
                          sizes.data(), binary.data(), 1) == 0) {
      return problem();
    }
    if (row_by_row) PQsetSingleRowMode(link_.get());
    Fallible<> outcome;
    while (true) {
      NIXIE_TRY(await_result(patience));
      const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(link_.get()), PQclear);
      if (!result) break;
      if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
        const char* message = PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
        if (outcome) outcome = message != nullptr ? failure("the database says: {}", message) : problem();
      }
      for (int row = 0; visit && row < PQntuples(result.get()); ++row) NIXIE_TRY(visit({result.get(), row}));
    }
    used_at_ = Clock::now();
    // A commit whose wait for a standby is cancelled succeeds, with only a warning.
    if (outcome && !warning_.empty()) return failure("the database warns: {}", warning_);
    return outcome;
  }

 private:
  static void note_warning(void* warning, const PGresult* notice) {
    const char* severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
    if (severity != nullptr && std::string_view(severity) == "WARNING")
      *static_cast<std::string*>(warning) = one_line(PQresultErrorMessage(notice));
  }

  [[nodiscard]] bool wait(short events, Duration patience) const {
    pollfd socket{PQsocket(link_.get()), events, 0};
    return poll(&socket, 1, static_cast<int>(patience.count())) != 0;
  }

  // libpq's own blocking calls would wait for ever on a network that drops packets.
  Fallible<> await_result(Duration patience) {
    const std::uint64_t troubles = troubles_;
    for (int unsent = 0; (unsent = PQflush(link_.get())) != 0 || PQisBusy(link_.get()) != 0;) {
      for (Duration silence = 1s; unsent >= 0 && !wait(unsent > 0 ? POLLIN | POLLOUT : POLLIN, 1s); silence += 1s) {
        if (silence >= (troubles == troubles_ ? patience : std::min(patience, usual_patience)))
          return failure("the database has not answered for {} s", silence / 1s);
      }
      if (unsent < 0 || PQconsumeInput(link_.get()) == 0) return problem();
    }
    return {};
  }

  const std::atomic<std::uint64_t>& troubles_;
  std::string warning_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> link_{nullptr, PQfinish};
  Clock::time_point used_at_ = Clock::now();
};

Database::Database(std::string url) : url_(std::move(url)) {}

Database::~Database() = default;

Fallible<std::shared_ptr<Database>> Database::open(const std::string& url) {
  // libpq's messages would quote a password that it could not read, or took for a host or a port.
  const std::string_view rest = std::string_view(url).substr(url.find("//") + 2);
  const bool misread = rest.contains('@') && rest.rfind('@') != rest.find_first_of("/@") &&
                       rest.substr(0, rest.find_first_of("/@")).contains(':');
  PQconninfoOption* parsed = PQconninfoParse(url.c_str(), nullptr);
  const bool valid = parsed != nullptr && !misread;
  PQconninfoFree(parsed);
  if (valid) return std::make_shared<Database>(url);
  return failure(
      "--store is not a URL such as postgresql://user@host/name. Percent-encode signs like / and @ in its values.");
}

Fallible<std::unique_ptr<Database::Connection>> Database::borrow() {
  for (const std::lock_guard lock(mutex_); !idle_.empty();) {
    if (idle_.size() > 1 && idle_.front()->is_stale()) idle_.erase(idle_.begin());
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    if (!connection->is_stale()) return connection;
  }
  auto connection = std::make_unique<Connection>(url_, troubles_);
  if (connection->is_open()) return connection;
  shorten_waits();
  return connection->problem();
}

Fallible<> Database::execute(const Statement& statement, const Visit& visit, bool row_by_row) {
  auto connection = borrow();
  NIXIE_TRY(connection);
  auto outcome = (*connection)->execute(statement, visit, row_by_row);
  if (!(*connection)->is_ready()) shorten_waits();
  const std::lock_guard lock(mutex_);
  // After any failure the server may no longer be the primary, and only a new connection looks for that.
  outcome && (*connection)->is_ready() ? idle_.push_back(std::move(*connection)) : idle_.clear();
  return outcome;
}

Fallible<> Database::run(const Statement& statement, const Visit& visit) {
  return execute(statement, visit, false);
}

Fallible<> Database::stream(const Statement& statement, const Visit& visit) {
  return execute(statement, visit, true);
}

}  // namespace nixie::store::postgres
