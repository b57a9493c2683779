#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/file.h"
#include "redrive/id_set.h"

namespace nixie::redrive {

// What the earlier, unfinished runs of a job did, by letters' keys.
struct History {
  IdSet delivered;
  std::unordered_set<std::string> owed;  // begun, and not known to have been finished
  std::set<std::string> in_doubt;        // a send may have arrived without our hearing of it
  std::uint64_t spent = 0;               // of the limit, by a run that was killed
};

// The record of one job, and the means of resuming it: docs/dlq-journal.md has the format. While it is open, no other
// process can run the same job.
class Journal {
 public:
  struct Job {
    std::string action;
    std::string subject;                                      // the queue's name
    std::vector<std::pair<std::string, std::string>> fields;  // with the action, these identify the job
    bool removes = true;                                      // whether delivered letters are deleted
    bool daily = false;                                       // the runs of one day share a file
  };

  enum class Event : std::uint8_t { sending, sent, moved, not_sent, doubt, failed, deleted };

  // A letter's key, and its new id or the reason for its failure.
  using Entry = std::pair<std::string_view, std::string_view>;

  static constexpr int days_kept = 30;

  // Also prunes the folder.
  [[nodiscard]] static Fallible<Journal> open(const std::string& folder, Job job);

  // From now on the job counts as unfinished, until close() says otherwise.
  [[nodiscard]] Fallible<> begin();

  void record(Event event, const std::vector<Entry>& entries, std::string_view destination = {});

  // Hands what has been recorded to the system, where it survives the death of this process.
  [[nodiscard]] Fallible<> flush();

  [[nodiscard]] Fallible<> close(bool finished, std::string_view summary_json);

  // Gives up a job that was not begun.
  void abandon();

  [[nodiscard]] bool resumed() const { return resumed_; }
  [[nodiscard]] bool written() const { return file_.has_value(); }
  [[nodiscard]] const std::string& run() const { return run_; }
  [[nodiscard]] std::string path() const { return folder_ + "/" + run_ + ".jsonl"; }
  [[nodiscard]] std::string copy_path() const { return folder_ + "/" + run_ + ".messages.jsonl"; }

  History history;

 private:
  Journal(std::string folder, Job job, File marker)
      : folder_(std::move(folder)), job_(std::move(job)), marker_(std::move(marker)) {}

  Fallible<> load();

  std::string folder_;
  Job job_;
  File marker_;  // locked; holds the run's name
  std::optional<File> file_;
  std::string run_;
  std::string pending_;
  bool resumed_ = false;
};

}  // namespace nixie::redrive
