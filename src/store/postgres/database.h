#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/time.h"

struct pg_result;

namespace nixie::store::postgres {

// Parameters and results travel in binary. A string is bytea or text as it stands; these make the other types.
[[nodiscard]] std::string bigint(std::uint64_t value);
[[nodiscard]] std::string bytea_array(std::span<const std::string_view> items);

// Valid while its visitor runs. Null reads as empty, or zero.
struct Row {
  const pg_result* result;
  int index;

  [[nodiscard]] std::string_view bytes(int column) const;
  [[nodiscard]] std::uint64_t number(int column) const;  // of any integer type, or a boolean
};

inline constexpr Duration usual_patience = std::chrono::seconds(8);

struct Statement {
  const char* sql;
  std::vector<std::string> parameters;
  Duration patience = usual_patience;  // for the server's silence
};

// Connections to the primary, opened as they are needed. Each call is one transaction in one round trip, so a node that
// freezes holds no lock, and nothing rests on a session. Thread-safe.
class Database {
 public:
  using Visit = std::function<Fallible<>(const Row&)>;

  // Only checks the URL.
  [[nodiscard]] static Fallible<std::shared_ptr<Database>> open(const std::string& url);

  explicit Database(std::string url);
  ~Database();

  // After a failure it is unknown whether the statement took effect.
  [[nodiscard]] Fallible<> run(const Statement& statement, const Visit& visit = {});

  // The same, holding only one row at a time.
  [[nodiscard]] Fallible<> stream(const Statement& statement, const Visit& visit);

  // Calls that are waiting get no more than the usual patience. Any broken connection has this effect.
  void shorten_waits() { ++troubles_; }

 private:
  class Connection;

  [[nodiscard]] Fallible<> execute(const Statement& statement, const Visit& visit, bool row_by_row);
  [[nodiscard]] Fallible<std::unique_ptr<Connection>> borrow();

  std::string url_;
  std::atomic<std::uint64_t> troubles_ = 0;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;  // the latest used is last
};

}  // namespace nixie::store::postgres
