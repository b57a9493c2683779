#include <cstdio>
#include <exception>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "messages.h"
#include "workloads.h"

int main(int argc, char** argv) {
  using namespace nixie::load;
  CLI::App app("Loads an SQS server on 127.0.0.1, checks every message, and prints its figures as JSON.");
  Options options;
  app.require_subcommand(1)->fallthrough();
  app.add_option("--port", options.target.ports, "Several, with commas, for a cluster")
      ->required()
      ->delimiter(',')
      ->allow_extra_args(false);
  auto* target = app.add_option_group("Target")->require_option(1);
  target->add_option("--queue-url", options.queue_url, "FIFO if it ends in .fifo");
  CLI::Option* topic = target->add_option("--topic-arn", options.topic_arn, "For send");
  CLI::Option* queues = app.add_option("--queues", options.queues, "Whose URLs are --queue-url and 0, 1, 2 and so on")
                            ->check(CLI::Range(1, 1'000'000));
  app.add_option("--connections", options.connections)->check(CLI::Range(1, 100'000));
  app.add_option("--batch", options.batch, "Messages in a call")->check(CLI::IsMember({1, 10}))->excludes(topic);
  CLI::Option* query = app.add_flag("--query", options.query, "Speak the Query protocol, not JSON");
  app.add_option("--secret", options.target.secret, "Sign as the key named bench")->excludes(query, topic);
  app.add_option("--messages", options.messages, "How many are sent, or were")->check(CLI::Range(1, 1 << 30));
  app.add_option("--bytes", options.bytes, "Of each body")->check(CLI::Range(Messages::min_bytes, Messages::max_bytes));
  app.add_flag("--escapes", options.escapes, "Fill bodies with characters that need escaping");
  app.add_option("--attributes", options.attributes, "Of each message")->check(CLI::Range(0, 10))->excludes(topic);
  CLI::Option* groups = app.add_option("--groups", options.groups, "FIFO groups, or a fair queue's tenants")
                            ->check(CLI::Range(0, 1'000'000))
                            ->excludes(topic, queues);
  app.add_flag("--group-each", options.group_each, "A group for each message")->excludes(groups, topic);

  const auto command = [&](const char* name, auto* run, const char* description) {
    return app.add_subcommand(name, description)->final_callback([&options, run] { fmt::print("{}\n", run(options)); });
  };
  CLI::App* sending = command("send", send_all, "Send them all");
  CLI::App* consuming = command("consume", consume, "Receive and delete");
  CLI::App* cycling = command("cycle", cycle, "Send them, then receive and delete them, again and again");
  CLI::App* streaming = command("stream", stream, "Send while others long-poll and delete");
  CLI::App* waking = command("wake", wake, "Park a long poll on each connection, and time sends that wake one");
  command("fail", fail_all, "Receive each once and leave it visible, until all are dead-lettered")
      ->excludes(groups)
      ->excludes(queues);
  command("probe", probe, "Time single sends until standard input ends");

  for (CLI::App* timed : {cycling, streaming, waking}) {
    timed->add_option("--seconds", options.seconds)->check(CLI::Range(0.0, 3600.0));
  }
  sending
      ->add_option_function<std::pair<std::uint64_t, std::uint64_t>>(
          "--delay",
          [&](const auto& range) {
            std::tie(options.min_delay_seconds, options.max_delay_seconds) = std::minmax(range.first, range.second);
          },
          "The least and the most seconds, with a comma")
      ->delimiter(',');
  cycling->add_flag("--shuffled", options.shuffled, "Receive all, then delete in random order")
      ->excludes(groups, queues);
  consuming->add_option("--take", options.take, "Stop after so many")->excludes(queues);
  consuming->add_flag("--enveloped", options.enveloped, "Expect them in the envelopes of a topic")->excludes(query);
  consuming->add_flag("--only-bad-mode", options.only_bad_mode, "Expect only those with a bad mode")
      ->excludes(groups, queues);

  try {
    CLI11_PARSE(app, argc, argv);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "nixie-load: {}\n", error.what());
    return 1;
  }
}
