#include "functions/workers/worker.h"

#include "base/digest.h"
#include "base/log.h"

namespace nixie::functions {
namespace {

constexpr std::string_view runtime_api = "/2018-06-01/runtime/";

// Beyond the function's timeout: AWS too lets a start that takes longer than this run on for that long.
constexpr std::chrono::seconds start_limit{10};

http::Response runtime_reply(int status, std::string body) {
  return {.status = status, .content_type = "application/json", .body = std::move(body)};
}

http::Response runtime_refusal(int status, std::string_view type, std::string_view message) {
  return runtime_reply(status, Completion::error(type, message).payload);
}

std::string report_line(std::string_view request_id, std::chrono::microseconds took, std::int64_t megabytes,
                        std::size_t used) {
  return fmt::format(
      "REPORT RequestId: {}\tDuration: {:.2f} ms\tBilled Duration: {} ms\tMemory Size: {} MB\tMax Memory Used: {} MB\t",
      request_id, static_cast<double>(took.count()) / 1000, std::chrono::ceil<Duration>(took).count(), megabytes, used);
}

}  // namespace

Worker::Worker(http::EventLoop& loop, const Function& function, VersionPointer version, Listener listener)
    : loop_(loop),
      version_(std::move(version)),
      listener_(std::move(listener)),
      output_(std::string(short_name(function.name))),
      timer_(loop.make_timer()) {}

void Worker::start(Command command) {
  const std::string program = command.arguments.front();
  auto process = Process::start(loop_, std::move(command),
                                {.output = [this](std::string_view bytes) { output_.append(bytes); },
                                 .ended = [this](std::string_view how) { on_ended(how); }});
  if (process) {
    process_ = std::move(*process);
    return set_time_limit(start_limit + std::chrono::seconds(version_->settings.timeout_seconds));
  }
  loop_.post([self = shared_from_this(), program, reason = process.error().message] {
    const bool own = self->version_->settings.language() == Language::provided;
    self->fail("Runtime.InvalidEntrypoint",
               fmt::format("Couldn't run {}: {}. {}", own ? "bootstrap" : program, reason,
                           own ? "It must be at the zip's root, and a script needs a #! line and Unix line ends."
                               : "Install it on the server's PATH."));
    self->listener_.ended(*self);
  });
}

void Worker::set_time_limit(std::chrono::seconds limit) {
  deadline_ = Clock::now() + limit;
  timer_->set(limit, [self = weak_from_this(), limit] {
    const auto worker = self.lock();
    if (!worker || worker->state_ == State::idle || Clock::now() < worker->deadline_) return;
    worker->fail("Sandbox.Timedout", fmt::format("Task timed out after {}.00 seconds", limit.count()));
  });
}

void Worker::handle(const http::Request& request, http::Respond respond) {
  const std::string_view path = request.path().substr(request.path().starts_with(runtime_api) ? runtime_api.size() : 0);
  if (request.method == "GET" && path == "invocation/next") return on_next(std::move(respond));
  respond(on_report(request.method == "POST" ? path : "", request.body));
}

void Worker::on_next(http::Respond respond) {
  if (state_ == State::busy) fail("Runtime.ExitError", "Runtime asked for the next event without answering this one");
  if (state_ == State::dying) return respond(runtime_refusal(410, "Gone", "This worker is being stopped."));
  if (auto earlier = std::exchange(next_, std::move(respond))) {
    earlier(runtime_refusal(409, "InvalidStateTransition", "A later request has taken this one's place."));
  }
  state_ = State::idle;
  since_ = Clock::now();
  listener_.idle();
}

http::Response Worker::on_report(std::string_view path, const std::string& body) {
  const bool is_error = path.ends_with("/error");
  const bool is_result = path.starts_with("invocation/") && (is_error || path.ends_with("/response"));
  if (path != "init/error" && !is_result) return runtime_refusal(404, "NotFound", "The Runtime API has no such call.");
  // Between events, that is how a runtime asks to be replaced.
  if (!is_result && state_ == State::busy) {
    return runtime_refusal(403, "InvalidStateTransition", "The runtime has an event to answer.");
  }
  if (is_result &&
      (state_ != State::busy || path.substr(0, path.rfind('/')) != "invocation/" + invocation_->request_id)) {
    return runtime_refusal(400, "InvalidRequestID", "That is not the request that this worker is running.");
  }
  const bool too_large = body.size() > max_payload_bytes;
  Completion completion =
      too_large
          ? Completion::error("Function.ResponseSizeTooLarge",
                              fmt::format("Response payload size exceeded maximum allowed payload size ({} bytes).",
                                          max_payload_bytes))
          : Completion{is_error ? Completion::Kind::function_error : Completion::Kind::success, body};
  if (is_result) {
    state_ = State::finishing;
    finish(std::move(completion));
  } else {
    abort(std::move(completion));
  }
  return too_large ? runtime_refusal(413, "RequestEntityTooLarge", "The payload is too large.")
                   : runtime_reply(202, R"({"status":"OK"})");
}

void Worker::run(Invocation invocation) {
  invariant(state_ == State::idle);
  const std::chrono::seconds timeout(version_->settings.timeout_seconds);
  const Timestamp now = wall_time();
  http::Response event = runtime_reply(200, std::move(invocation.payload));
  event.add_header("Lambda-Runtime-Aws-Request-Id", invocation.request_id);
  event.add_header("Lambda-Runtime-Deadline-Ms", std::to_string(epoch_millis(now + timeout)));
  event.add_header("Lambda-Runtime-Invoked-Function-Arn",
                   Address{invocation.function->name, invocation.qualifier}.arn());
  event.add_header("Lambda-Runtime-Trace-Id",
                   fmt::format("Root=1-{:08x}-{:024x};Sampled=0", epoch_seconds(now), hash64(invocation.request_id)));
  if (!invocation.client_context.empty()) event.add_header("Lambda-Runtime-Client-Context", invocation.client_context);
  if (invocation.wants_log) {
    process_->read_output();
    output_.annotate(fmt::format("START RequestId: {} Version: {}", invocation.request_id, version_->name()));
  }
  invocation_ = std::move(invocation);
  state_ = State::busy;
  since_ = Clock::now();
  std::exchange(next_, nullptr)(std::move(event));
  set_time_limit(timeout);
}

void Worker::finish(Completion completion) {
  completion.took = std::chrono::ceil<std::chrono::microseconds>(Clock::now() - since_);
  // The runtime printed before it answered, so all of this invocation's output is in the pipe.
  if (process_) process_->read_output();
  if (invocation_ && invocation_->wants_log) {
    const std::string& id = invocation_->request_id;
    output_.annotate("END RequestId: " + id);
    output_.annotate(
        report_line(id, completion.took, version_->settings.memory_megabytes, process_->megabytes("VmHWM")));
  }
  completion.log_tail = output_.take_tail();
  if (!invocation_) return listener_.failed_to_start(std::move(completion));
  listener_.finished(*std::exchange(invocation_, std::nullopt), std::move(completion));
}

void Worker::abort(Completion completion) {
  const State before = std::exchange(state_, State::dying);
  if (before == State::starting || before == State::busy) finish(std::move(completion));
  if (process_) process_->kill();
}

void Worker::fail(std::string_view type, std::string_view message) {
  if (state_ == State::starting || state_ == State::busy) output_.append(fmt::format("{}: {}\n", type, message));
  const std::string prefix = invocation_ ? fmt::format("RequestId: {} ", invocation_->request_id) : "";
  abort(Completion::error(type, fmt::format("{}Error: {}", prefix, message)));
}

void Worker::stop(std::string_view why) {
  abort({.payload = std::string(why)});
}

void Worker::check_memory() {
  const std::int64_t allowed = version_->settings.memory_megabytes;
  if (!process_ || std::cmp_less_equal(process_->megabytes("RssAnon"), allowed)) return;
  fail("Runtime.OutOfMemory", fmt::format("Runtime used more than its MemorySize of {} MB", allowed));
}

void Worker::on_ended(std::string_view how) {
  const auto self = shared_from_this();
  fail("Runtime.ExitError", how == "exit status 0" ? "Runtime exited without providing a reason"
                                                   : fmt::format("Runtime exited with error: {}", how));
  (void)output_.take_tail();
  if (next_) std::exchange(next_, nullptr)(runtime_refusal(410, "Gone", "This worker has ended."));
  listener_.ended(*this);
}

}  // namespace nixie::functions
