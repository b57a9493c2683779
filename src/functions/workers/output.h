#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace nixie::functions {

// What one worker prints. Its lines go to the server's log, and its last bytes are kept for Invoke's log tail.
class Output {
 public:
  static constexpr std::size_t tail_bytes = 4096;
  static constexpr std::size_t max_line_bytes = 8192;
  static constexpr std::size_t max_lines_per_second = 1000;

  explicit Output(std::string function) : function_(std::move(function)) {}

  void append(std::string_view bytes);

  // A line for the tail alone.
  void annotate(std::string_view line);

  // Logs a line that has no end yet, and starts a new tail.
  std::string take_tail();

 private:
  void keep(std::string_view bytes);
  void end_line();

  std::string function_;
  std::string tail_;
  std::string line_;
  std::chrono::steady_clock::time_point second_began_;
  std::size_t lines_this_second_ = 0;
};

}  // namespace nixie::functions
