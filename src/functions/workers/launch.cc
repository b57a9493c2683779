#include "functions/workers/launch.h"

#include <cstdlib>

#include <unistd.h>

#include "access/keyring.h"
#include "base/text.h"

namespace nixie::functions {
namespace {

constexpr std::string_view system_path = "/usr/local/bin:/usr/bin:/bin";

// A version manager's shim may stand for a version that is not selected, and needs variables that workers lack.
std::optional<std::filesystem::path> find_program(std::string_view name) {
  const char* own_path = std::getenv("PATH");
  const std::string folders = fmt::format("{}:{}", own_path != nullptr ? own_path : "", system_path);
  std::optional<std::filesystem::path> shim;
  for (const std::string_view folder : split(folders, ':')) {
    std::filesystem::path program = std::filesystem::path(folder) / name;
    if (!program.is_absolute() || ::access(program.c_str(), X_OK) != 0) continue;
    if (!folder.ends_with("/shims")) return program;
    if (!shim && !name.contains('.')) shim = program;
  }
  return shim;
}

std::vector<std::string> arguments_for(const Settings& settings, const Layout& layout) {
  if (settings.language() == Language::provided) return {layout.task / "bootstrap"};
  if (settings.language() == Language::python) {
    const auto exact = find_program(settings.runtime);
    return {exact ? *exact : find_program("python3").value_or("/usr/bin/python3"), "-u",
            layout.runtimes / python_script};
  }
  // V8 would size its heap by the machine's memory, and let garbage alone pass the function's.
  return {find_program("node").value_or("/usr/bin/node"),
          fmt::format("--max-old-space-size={}", settings.memory_megabytes * 9 / 10),
          fmt::format("--max-semi-space-size={}", std::min<std::int64_t>(settings.memory_megabytes / 20, 16)),
          layout.runtimes / node_script};
}

StringMap credentials_for(const Function& function, const Version& version, const access::Keyring* keys) {
  const access::Key key =
      keys != nullptr ? *keys->issue(short_name(function.name), version.settings.role) : access::Key{"nixie", "nixie"};
  return {{"AWS_ACCESS_KEY_ID", key.id}, {"AWS_SECRET_ACCESS_KEY", key.secret}};
}

}  // namespace

Command command_for(const Function& function, const Version& version, const Layout& layout, const Doorway& doorway) {
  const Settings& settings = version.settings;
  const std::string region(function.name.region());
  StringMap variables = settings.environment;
  variables.merge(credentials_for(function, version, doorway.keys));
  variables.merge(StringMap{
      {"_HANDLER", settings.handler},
      {"AWS_DEFAULT_REGION", region},
      {"AWS_EC2_METADATA_DISABLED", "true"},
      {"AWS_ENDPOINT_URL", doorway.url},
      {"AWS_EXECUTION_ENV", "AWS_Lambda_" + settings.runtime},
      {"AWS_LAMBDA_FUNCTION_MEMORY_SIZE", std::to_string(settings.memory_megabytes)},
      {"AWS_LAMBDA_FUNCTION_NAME", std::string(short_name(function.name))},
      {"AWS_LAMBDA_FUNCTION_VERSION", version.name()},
      {"AWS_LAMBDA_INITIALIZATION_TYPE", "on-demand"},
      {"AWS_LAMBDA_LOG_GROUP_NAME", settings.log_group_of(function.name)},
      {"AWS_LAMBDA_LOG_STREAM_NAME", fmt::format("[{}]{}", version.name(), version.revision)},
      {"AWS_REGION", region},
      {"HOME", layout.scratch},
      {"LAMBDA_RUNTIME_DIR", layout.runtimes},
      {"LAMBDA_TASK_ROOT", layout.task},
      {"LANG", "C.UTF-8"},
      {"PATH", std::string(system_path)},
      {"TMPDIR", layout.scratch},
      {"TZ", "UTC"},
  });
  if (settings.language() == Language::node) variables.emplace("NODE_PATH", layout.task);
  Command command{.arguments = arguments_for(settings, layout), .folder = layout.task};
  for (const auto& [name, value] : variables) command.environment.push_back(fmt::format("{}={}", name, value));
  return command;
}

}  // namespace nixie::functions
