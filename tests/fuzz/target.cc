// libFuzzer's entry points. With FUZZ_TARGET set the program fuzzes that target; without, it writes each target's
// seeds to a folder of that name.
#include "target.h"

#include <cstdlib>
#include <map>

#include <fcntl.h>
#include <sys/mman.h>

namespace nixie::fuzz {
namespace {

struct Definition {
  std::function<std::vector<std::string>()> seeds;
  void (*run)(std::string_view input);
};

std::map<std::string_view, Definition>& definitions() {
  static std::map<std::string_view, Definition> all;
  return all;
}

void write_seeds() {
  for (const auto& [name, definition] : definitions()) {
    for (int number = 0; const std::string& seed : definition.seeds()) {
      const std::string path = fmt::format("{}/{}", name, number++);
      invariant(create_parents(path) && File::open(path, O_WRONLY | O_CREAT | O_TRUNC).value().write(seed));
    }
  }
}

const Definition* chosen = nullptr;

}  // namespace

Target::Target(std::string_view name, std::vector<std::string> seeds, void (*run)(std::string_view input))
    : Target(name, [seeds = std::move(seeds)] { return seeds; }, run) {}

Target::Target(std::string_view name, std::function<std::vector<std::string>()> seeds,
               void (*run)(std::string_view input)) {
  invariant(definitions().emplace(name, Definition{std::move(seeds), run}).second);
}

File file_with(std::string_view content) {
  const int descriptor = memfd_create("input", 0);
  File file(descriptor, fmt::format("/proc/self/fd/{}", descriptor));
  invariant(file.write(content) && file.seek(0));
  return file;
}

const std::filesystem::path& scratch_folder() {
  static const std::filesystem::path folder = [] {
    std::string name = std::filesystem::temp_directory_path() / "nixie-fuzz-XXXXXX";
    invariant(mkdtemp(name.data()) != nullptr);
    return name;
  }();
  [[maybe_unused]] static const int registered = std::atexit([] { std::filesystem::remove_all(folder); });
  return folder;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* name = std::getenv("FUZZ_TARGET");
  if (name == nullptr) {
    write_seeds();
    std::exit(0);
  }
  chosen = &definitions().at(name);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen->run({data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace nixie::fuzz
