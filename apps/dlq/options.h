#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/backoff.h"
#include "client/settings.h"
#include "flags.h"
#include "redrive/jq/expression.h"
#include "redrive/target.h"

namespace nixie::dlq {

// The arguments, checked. A text is empty if it was not given.
struct Options {
  Command command = Command::show;  // never `bare`
  bool bare = false;
  Arguments arguments;

  std::string target;
  redrive::Target::Role role = redrive::Target::Role::either;
  std::string from_file;
  std::string to;
  std::string out;
  std::string log_prefix;
  std::string journal_folder;
  std::string skip_text;
  std::shared_ptr<redrive::Expression> where;
  std::shared_ptr<redrive::Expression> edit;

  std::uint64_t limit = UINT64_MAX;
  double rate = 0;
  double max_rate = 0;
  std::optional<Duration> time;
  std::chrono::seconds lease{};
  int indent = 0;
  Backoff backoff;
  std::uint32_t attempts = 0;
  std::optional<std::int64_t> max_receives;

  bool dry_run = false;
  bool force = false;
  bool json = false;
  bool plain_sqs = false;
  client::SettingFlags settings;

  [[nodiscard]] bool sends() const { return dlq::sends(command); }
  [[nodiscard]] bool only_looks() const { return dlq::only_looks(command); }
};

[[nodiscard]] Fallible<Options> check_arguments(const Arguments& arguments);

}  // namespace nixie::dlq
