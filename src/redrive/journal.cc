#include "redrive/journal.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "aws/sigv4.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "base/text.h"
#include "client/json.h"

namespace nixie::redrive {
namespace {

namespace fs = std::filesystem;
using client::JsonWriter;

constexpr std::array<std::string_view, 7> event_names{"sending", "sent",   "moved",  "not-sent",
                                                      "doubt",   "failed", "deleted"};
constexpr std::string_view prefix = "dlq-";

JsonWriter line_for(std::string_view event) {
  JsonWriter line;
  line.object().field("event", event).key("at").number(epoch_millis(wall_time()));
  return line;
}

std::string first_line(const fs::path& path) {
  std::string line;
  std::ifstream file(path);
  std::getline(file, line);
  return line;
}

// Removes our own files of runs that ended long ago. An unfinished run's are kept.
void prune(const std::string& folder) {
  std::error_code error;
  const auto oldest = fs::file_time_type::clock::now() - std::chrono::days(Journal::days_kept);
  std::set<std::string> unfinished;
  std::vector<fs::path> old;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const fs::path& path = entry.path();
    if (!path.filename().string().starts_with(prefix)) continue;
    if (path.extension() == ".open") unfinished.insert(first_line(path));
    if (path.extension() == ".jsonl" && entry.last_write_time(error) < oldest && !error) old.push_back(path);
  }
  for (const fs::path& path : old) {
    const std::string name = path.filename();
    if (!unfinished.contains(name.substr(0, name.find('.')))) fs::remove(path, error);
  }
}

Fallible<File> lock(const std::string& path) {
  auto marker = File::open(path, O_RDWR | O_CREAT);
  NIXIE_TRY(marker);
  // With no link left, its holder finished between our open and our lock.
  struct stat status{};
  const int descriptor = marker->descriptor();
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 || fstat(descriptor, &status) != 0 || status.st_nlink == 0) {
    return failure("another dlq is running this same job (it holds {}); wait for it, or stop it", path);
  }
  return marker;
}

// Replays a journal's lines.
struct Loader {
  bool removes;
  History history;
  std::unordered_set<std::string> unanswered;

  void apply(std::string_view event, const std::string& key) {
    if (event == "sending") {
      unanswered.insert(key);
    } else if (event == "doubt") {
      history.in_doubt.insert(key);
      history.owed.insert(key);
    } else if (event == "deleted") {
      history.owed.erase(key);
    } else if (event == "sent" || event == "moved") {
      unanswered.erase(key);
      ++history.spent;
      history.owed.erase(key);
      if (event == "sent") history.delivered.insert(key);
      if (event == "sent" && removes) history.owed.insert(key);
    } else {
      unanswered.erase(key);
    }
  }

  // At the end of a run that was killed.
  void doubt_unanswered() {
    for (const std::string& key : std::exchange(unanswered, {})) apply("doubt", key);
  }
};

}  // namespace

Fallible<Journal> Journal::open(const std::string& folder, Job job) {
  NIXIE_TRY(create_parents(folder));
  mkdir(folder.c_str(), S_IRWXU);
  prune(folder);
  JsonWriter identity;
  identity.object().field("action", job.action);
  for (const auto& [name, value] : job.fields) identity.field(name, value);
  const std::string hash = to_hex(sha256(identity.finish()).view().substr(0, 12));
  auto marker = lock(fmt::format("{}/{}{}.open", folder, prefix, hash));
  NIXIE_TRY(marker);

  Journal journal(folder, std::move(job), std::move(*marker));
  journal.run_ = first_line(journal.marker_.name());
  journal.resumed_ = !journal.run_.empty();
  if (journal.resumed_) {
    NIXIE_TRY(journal.load());
    return journal;
  }
  std::string subject = journal.job_.subject.substr(0, 80);
  std::ranges::replace_if(subject, [](char c) { return !is_ascii_alphanumeric(c); }, '-');
  const bool daily = journal.job_.daily;
  journal.run_ =
      fmt::format("{}{}-{}-{}-{}", prefix, aws::amz_date(wall_time()).substr(0, daily ? 8 : 16), journal.job_.action,
                  subject, daily ? hash.substr(0, 16) : fmt::format("{:016x}", random64()));
  return journal;
}

Fallible<> Journal::load() {
  if (!file_exists(path())) return {};
  std::ifstream file(path());
  if (!file) return failure("cannot read {}", path());
  client::JsonParser parser;
  Loader loader{job_.removes};
  bool torn = false;
  for (std::string line; std::getline(file, line); torn = file.eof()) {
    // A line that a crash cut short was not acted on.
    const client::Json json = parser.parse(line).value_or(client::Json());
    const std::string event = json["event"].text();
    if (event == "start") loader.doubt_unanswered();
    if (event == "pause") loader.history.spent = 0;
    if (event == "end" && job_.daily) loader = {job_.removes};
    for (const client::Json& id : json["ids"].elements()) loader.apply(event, id.text());
    for (const auto& [id, value] : json["ids"].members()) loader.apply(event, std::string(id));
  }
  loader.doubt_unanswered();
  history = std::move(loader.history);
  const auto undelivered = [&](const std::string& key) { return !history.delivered.contains(key); };
  history.spent += std::ranges::count_if(history.owed, undelivered);
  if (!torn) return {};
  auto appended = File::open(path(), O_WRONLY | O_APPEND);
  NIXIE_TRY(appended);
  return appended->write("\n");
}

Fallible<> Journal::begin() {
  return resumed_ ? Fallible<>() : marker_.write(run_ + "\n");
}

void Journal::abandon() {
  if (!resumed_) unlink(marker_.name().c_str());
}

void Journal::record(Event event, const std::vector<Entry>& entries, std::string_view destination) {
  if (entries.empty()) return;
  JsonWriter line = line_for(event_names.at(std::to_underlying(event)));
  line.field_unless_empty("to", destination).key("ids");
  const bool with_values = !entries.front().second.empty();
  with_values ? line.object() : line.array();
  for (const auto& [key, value] : entries) with_values ? line.field(key, value) : line.string(key);
  pending_.append(client::safe_for_terminal(line.finish())) += '\n';
}

Fallible<> Journal::flush() {
  if (pending_.empty()) return {};
  if (!file_) {
    auto file = File::open(path(), O_WRONLY | O_CREAT | O_APPEND);
    NIXIE_TRY(file);
    file_ = std::move(*file);
    JsonWriter start = line_for("start");
    start.field("action", job_.action);
    for (const auto& [name, value] : job_.fields) {
      start.field_unless_empty(name, utf8_or_printable(value));
    }
    pending_.insert(0, start.finish() + '\n');
  }
  return file_->write(std::exchange(pending_, {}));
}

Fallible<> Journal::close(bool finished, std::string_view summary_json) {
  if (file_ || !pending_.empty() || (resumed_ && finished)) {
    NIXIE_TRY(flush());
    if (file_) NIXIE_TRY(file_->sync());
    // Syncing first keeps short the moment in which a kill leaves a finished job looking killed.
    pending_ = line_for(finished ? "end" : "pause").key("summary").raw(summary_json).finish() + '\n';
    NIXIE_TRY(flush());
  }
  if (finished) unlink(marker_.name().c_str());
  return {};
}

}  // namespace nixie::redrive
