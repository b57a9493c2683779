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
  app.add_option("--secret", options.target.secret, "Sign as the key named bench");
  auto* target = app.add_option_group("Target")->require_option(1);
  target->add_option("--queue-url", options.queue_url);
  target->add_option("--topic-arn", options.topic_arn);
  app.add_option("--messages", options.messages, "How many are sent, or were")
      ->required()
      ->check(CLI::Range(1, 1 << 30));
  app.add_option("--bytes", options.bytes, "Of each body")->check(CLI::Range(Messages::min_bytes, Messages::max_bytes));

  CLI::App* sending = app.add_subcommand("send", "Send them all");
  CLI::App* publishing = app.add_subcommand("publish", "Publish them all to the topic");
  CLI::App* consuming = app.add_subcommand("consume", "Receive and delete");
  CLI::App* failing = app.add_subcommand("fail", "Receive each once and leave it visible");
  app.add_subcommand("probe", "Time single sends until standard input ends");
  for (CLI::App* command : {sending, publishing, consuming, failing}) {
    command->add_option("--connections", options.connections)->check(CLI::Range(1, 1000));
    command->add_option("--batch", options.batch, "Messages in a call")->check(CLI::Range(1, 10));
    command->add_option("--groups", options.groups, "FIFO groups")->check(CLI::Range(0, 1'000'000));
  }
  consuming->add_option("--take", options.take, "Stop after about so many");
  consuming->add_flag("--enveloped", options.enveloped, "Expect them in the envelopes of a topic");
  consuming->add_flag("--only-bad-mode", options.only_bad_mode, "Expect only those with a bad mode")
      ->excludes("--groups");
  CLI11_PARSE(app, argc, argv);

  try {
    const auto run = *sending      ? send_all
                     : *publishing ? publish_all
                     : *consuming  ? consume
                     : *failing    ? fail_all
                                   : probe;
    fmt::print("{}\n", run(options));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "nixie-load: {}\n", error.what());
    return 1;
  }
}
