#include "session.h"

#include <fcntl.h>

#include "base/encoding.h"
#include "redrive/pipeline.h"
#include "redrive/sinks/sinks.h"
#include "redrive/sources/sources.h"
#include "redrive/stages.h"
#include "triage/document.h"

namespace nixie::dlq {
namespace {

using client::Clock;
using redrive::Letter;
using redrive::Sink;
using redrive::Verdict;

constexpr std::size_t max_previews = 3;

// Edits, and keeps the first few differences for a dry run to show.
redrive::Stage previewing(redrive::Stage edit, std::vector<Preview>& previews) {
  return [edit = std::move(edit), &previews](Letter& letter) {
    if (previews.size() == max_previews) return edit(letter);
    const std::string before = triage::document_of(view_of(letter));
    Verdict verdict = edit(letter);
    if (letter.edited) {
      previews.push_back({letter.message.id, redrive::differences(before, triage::document_of(view_of(letter)))});
    }
    return verdict;
  };
}

}  // namespace

Session::Session(const Options& options)
    : limit(options.limit),
      options_(options),
      rate_(options.rate, options.max_rate, Clock::now()),
      deadline_(options.time ? Clock::now() + *options.time : client::Instant::max()) {}

Refusable<std::unique_ptr<Session>> Session::open(const Options& options) {
  auto session = std::make_unique<Session>(options);
  if (!options.target.empty() || !options.to.empty()) NIXIE_TRY(session->find_queues());
  if (!options.from_file.empty()) NIXIE_TRY(session->check_file());
  if (!options.log_prefix.empty() && !options.sends()) note("--log writes nothing without --redrive", Style::yellow);
  return session;
}

Refusable<> Session::find_queues() {
  auto opened = Service::open(options_);
  NIXIE_TRY(opened);
  service = std::move(*opened);
  if (!options_.target.empty()) {
    auto found = redrive::find_target(service->sqs, options_.target, options_.role);
    NIXIE_TRY(found);
    target = std::move(*found);
  }
  if (options_.command == Command::restore) to_ = target->dlq.arn;
  if (!options_.to.empty()) {
    const std::string& region = target ? target->dlq.arn.region : service->connection.settings().region;
    auto found = redrive::find_destination(service->sqs, options_.to, region);
    NIXIE_TRY(found);
    to_ = std::move(*found);
  }
  if (!options_.from_file.empty()) return {};

  const client::QueueInfo& dlq = target->dlq;
  if (to_ == dlq.arn) return redrive::misuse("--to names the DLQ itself");
  on_nixie = service->uses_nixie(options_);
  if (!on_nixie && dlq.policy && !options_.force) {
    return failure(
        "{} has a redrive policy of its own, and SQS counts every look as a receive: reading it could move "
        "messages on to {}. Use --force to read it anyway",
        dlq.arn.resource, dlq.policy->target.resource);
  }
  return {};
}

Fallible<> Session::check_file() {
  auto reader = redrive::DumpReader::open(options_.from_file);
  NIXIE_TRY(reader);
  reader_ = std::move(*reader);
  if (!options_.sends()) return {};
  const bool fifo = client::is_fifo(to_ ? to_->resource : target->dlq.arn.resource);
  for (;; ++records_) {
    auto letter = reader_->next();
    NIXIE_TRY(letter);
    if (!*letter) break;
    const client::Message& message = (*letter)->message;
    if (const auto sendable = redrive::check_sendable(message); !sendable)
      return reader_->bad_record(sendable.error().message);
    if (fifo && message.group().empty()) {
      return reader_->bad_record("the record has no Attributes.MessageGroupId, which a FIFO queue needs");
    }
  }
  file_hash_ = fmt::format("{:016x}", reader_->content_hash());
  return reader_->rewind();
}

Fallible<redrive::Journal> Session::open_journal() const {
  if (options_.journal_folder.empty()) return failure("HOME is not set; name a folder for the journal with --journal");
  const Arguments& arguments = options_.arguments;
  redrive::Journal::Job job{.action = std::string(info_of(options_.command).name),
                            .subject = target ? target->dlq.arn.resource : to_->resource,
                            .fields = {{"endpoint", service->connection.settings().endpoint()},
                                       {"dlq", target ? target->dlq.arn.text() : ""},
                                       {"source", target && target->only ? target->only->text() : ""},
                                       {"to", to_ ? to_->text() : ""},
                                       {"file_hash", file_hash_},
                                       {"out", options_.out.empty() ? "" : absolute_path(options_.out)}},
                            .removes = !reader_,
                            .daily = options_.command == Command::replay};
  for (const char* name : {"where", "edit", "inverted-match"}) job.fields.emplace_back(name, arguments.get(name));
  auto journal = redrive::Journal::open(options_.journal_folder, std::move(job));
  if (journal && journal->resumed()) note("resuming the unfinished run " + journal->run());
  return journal;
}

Fallible<> Session::close_journal(redrive::Journal& journal, Summary& summary, bool resumable) const {
  NIXIE_TRY(journal.close(!resumable && !summary.outcome.owes, summary_json(options_, summary)));
  if (journal.written()) summary.journal = journal.path();
  return {};
}

std::string Session::source_filter() const {
  // The server matches whole ARNs, and a function has one for each version. A DLQ's only source queue may also own the
  // messages that do not name one.
  const auto& only = target->only;
  if (!only || only->service == "lambda" || (only->service == "sqs" && target->sources && target->sources->size() == 1))
    return "";
  return only->text();
}

std::vector<redrive::Stage> Session::stages(Summary& summary) {
  const bool echoes = options_.bare && options_.sends() && !options_.dry_run;
  const bool prints = echoes || options_.command == Command::show ||
                      (options_.command == Command::drain && options_.out.empty() && !options_.dry_run);
  const auto echo = [this](const Letter& letter, bool skipped) {
    return print(redrive::record_of(letter.message, skipped, options_.indent));
  };

  const bool from_file = reader_ != nullptr;
  std::vector<redrive::Stage> all{
      redrive::recorded_origin_stage(!from_file && client::is_fifo(target->dlq.arn.resource))};
  // On Nixie, `.source` is what the server has recorded, as in its own summaries and listings.
  if (options_.where && on_nixie) all.push_back(redrive::where_stage(options_.where));
  const bool looks_at_source = options_.command == Command::why || options_.where || options_.edit;
  if (target && (target->only || (looks_at_source && !on_nixie)))
    all.push_back(redrive::source_stage(*target, from_file));
  if (options_.where && !on_nixie) all.push_back(redrive::where_stage(options_.where));
  if (!options_.skip_text.empty()) {
    all.push_back(redrive::skip_stage(
        options_.skip_text, [=](const Letter& letter) { return prints ? echo(letter, true) : Fallible<>(); }));
  }
  if (echoes) {
    all.emplace_back([=](const Letter& letter) {
      const Fallible<> printed = echo(letter, false);
      return printed ? Verdict() : Verdict{Verdict::Kind::fail, printed.error().message};
    });
  }
  if (schedule)
    all.emplace_back(
        [this](const Letter& letter) { return schedule->judge(letter, service->connection.server_time()); });
  if (options_.edit) all.push_back(redrive::edit_stage(options_.edit));
  if (options_.edit && options_.dry_run) all.back() = previewing(all.back(), summary.previews);
  if (options_.sends())
    all.push_back(redrive::route_stage({summary.target, to_ ? to_->text() : "", from_file, moves()}));
  if (schedule) all.emplace_back([this](Letter& letter) { return schedule->stamp(letter); });
  return all;
}

// The id may come from a file, and must not lead out of the folder.
Fallible<> Session::write_log(const Letter& letter, const std::string& text) const {
  const std::string path = options_.log_prefix + percent_encode(letter.message.id).substr(0, 128) + ".log";
  NIXIE_TRY(create_parents(path));
  auto file = File::open(path, O_WRONLY | O_CREAT | O_TRUNC);
  NIXIE_TRY(file);
  return file->write(text);
}

Summary Session::run(Sink& sink, redrive::Journal* journal) {
  catch_interrupts();
  const redrive::Notify notify = [](const std::string& text) { note(text, Style::yellow); };
  std::unique_ptr<redrive::Source> source;
  if (reader_) {
    source = redrive::file_source(*reader_, records_);
  } else if (on_nixie) {
    const bool server_selects = options_.where && options_.where->is_predicate();
    const std::string where = server_selects ? options_.arguments.get("where") : "";
    source = redrive::nixie_source(service->sqs, target->dlq, {source_filter(), where});
  } else {
    source = redrive::sqs_source(service->sqs, target->dlq, options_.lease, notify);
  }

  Summary summary{.target = target ? &*target : nullptr};
  redrive::Job job{.source = *source,
                   .stages = stages(summary),
                   .sink = sink,
                   .rate = rate_,
                   .sqs = service ? &service->sqs : nullptr,
                   .journal = journal,
                   .respects_groups = !options_.only_looks(),
                   .limit = limit,
                   .deadline = deadline_,
                   .interrupted = interrupted,
                   .notify = notify};
  if (options_.command == Command::redrive && !options_.dry_run && !reader_) job.watched = target->dlq;
  job.on_log = [this](const Letter& letter, const std::string& text) { return write_log(letter, text); };
  job.on_progress = [this](const redrive::Outcome& so_far) {
    if (schedule) return;
    if (limit < so_far.expected && !options_.only_looks() && !options_.dry_run)
      return show_progress(so_far.delivered, limit);
    show_progress(so_far.delivered + so_far.kept + so_far.failed, so_far.expected);
  };
  summary.outcome = redrive::run(std::move(job));
  return summary;
}

Summary Session::dry_run() {
  return run(*redrive::function_sink(Sink::Effect::look, [](auto /*letters*/) { return Fallible<>(); }), nullptr);
}

bool Session::moves() const {
  // A move tells no new id for a log, keeps to one type of queue, and does not publish.
  if (!on_nixie || !options_.log_prefix.empty()) return false;
  if (!to_ || to_->service == "lambda") return true;
  return to_->service == "sqs" && client::is_fifo(to_->resource) == client::is_fifo(target->dlq.arn.resource);
}

Fallible<Summary> Session::send() {
  if (options_.dry_run) return dry_run();
  auto journal = open_journal();
  NIXIE_TRY(journal);
  NIXIE_TRY(journal->begin());
  const auto sink =
      moves() ? redrive::nixie_sink(service->sqs, target->dlq.arn)
              : redrive::sending_sink(service->sqs, reader_ ? journal->run() : "", !options_.log_prefix.empty());
  Summary summary = run(*sink, &*journal);
  // Nothing leaves a file, so only the journal knows what is left of it.
  const redrive::Outcome& outcome = summary.outcome;
  const bool more_in_file = reader_ && (!outcome.complete() || outcome.stop == redrive::Outcome::Stop::limit);
  NIXIE_TRY(close_journal(*journal, summary, more_in_file));
  return summary;
}

}  // namespace nixie::dlq
