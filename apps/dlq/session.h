#pragma once

#include <memory>
#include <optional>

#include "commands.h"
#include "redrive/pipeline.h"
#include "redrive/replay_schedule.h"
#include "redrive/sources/dump_reader.h"
#include "views.h"

namespace nixie::dlq {

// What every command on messages shares: its target, its source and its stages, put together into runs of the pipeline.
class Session {
 public:
  // Finds the queues and checks the file. Nothing has been received or sent when it returns.
  [[nodiscard]] static Refusable<std::unique_ptr<Session>> open(const Options& options);

  explicit Session(const Options& options);

  [[nodiscard]] Fallible<redrive::Journal> open_journal() const;

  // One pass over the source. `journal` is null if the sink only looks.
  [[nodiscard]] Summary run(redrive::Sink& sink, redrive::Journal* journal);

  // Whether send() can use Nixie's exactly-once move.
  [[nodiscard]] bool moves() const;

  // A pass that sends, or in a dry run only counts.
  [[nodiscard]] Fallible<Summary> send();
  [[nodiscard]] Summary dry_run();

  // Ends the journal, unless the same command should go on from here.
  [[nodiscard]] Fallible<> close_journal(redrive::Journal& journal, Summary& summary, bool resumable) const;

  // The source that Nixie should filter by; empty for none.
  [[nodiscard]] std::string source_filter() const;

  [[nodiscard]] bool out_of_time() const { return client::Clock::now() >= deadline_; }

  std::unique_ptr<Service> service;  // null for a look at a file alone
  std::optional<redrive::Target> target;
  bool on_nixie = false;  // whether the messages come from Nixie's own actions
  std::optional<redrive::ReplaySchedule> schedule;
  std::uint64_t limit;

 private:
  Refusable<> find_queues();
  Fallible<> check_file();
  std::vector<redrive::Stage> stages(Summary& summary);
  Fallible<> write_log(const redrive::Letter& letter, const std::string& text) const;

  const Options& options_;
  std::optional<aws::Arn> to_;
  std::unique_ptr<redrive::DumpReader> reader_;
  std::uint64_t records_ = 0;
  std::string file_hash_;
  redrive::RateControl rate_;
  client::Instant deadline_;
};

}  // namespace nixie::dlq
