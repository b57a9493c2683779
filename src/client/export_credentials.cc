#include <array>
#include <cerrno>
#include <cstring>
#include <ctime>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "aws/iso_time.h"
#include "client/json.h"
#include "client/settings.h"

namespace nixie::client {
namespace {

constexpr std::size_t max_output_bytes = 1 << 20;

// The program keeps our standard error, for its own explanations and prompts.
Fallible<std::string> output_of(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return failure("{}", std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; output.size() < max_output_bytes && (size = read(ends[0], block.data(), block.size())) > 0;) {
    output.append(block.data(), size);
  }
  close(ends[0]);
  if (error != 0) return failure("{}", std::strerror(error));
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) return failure("it failed");
  return output;
}

}  // namespace

Fallible<Credentials> export_credentials(const std::string& profile) {
  const auto none = [](std::string_view reason) {
    return failure(
        "no AWS credentials: there are no static keys, and `aws configure export-credentials` gave none ({}). "
        "Sign in with the aws CLI (2.9 or later), or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        reason);
  };
  std::vector<std::string> command{"aws", "configure", "export-credentials", "--format", "process"};
  if (!profile.empty()) command.push_back("--profile=" + profile);
  const auto output = output_of(std::move(command));
  if (!output) return none(output.error().message);

  JsonParser parser;
  const Json json = parser.parse(*output).value_or(Json());
  const auto expires = json["Expiration"] ? aws::parse_iso_time(json["Expiration"].text()) : never;
  if (!json["AccessKeyId"] || !json["SecretAccessKey"] || !expires) return none("its output is not understood");
  return Credentials{json["AccessKeyId"].text(), json["SecretAccessKey"].text(), json["SessionToken"].text(), *expires};
}

}  // namespace nixie::client
