find_package(CLI11 REQUIRED)

nixie_program(dlq
  SOURCES command_line.cc completion.cc config.cc flags.cc format.cc main.cc message_commands.cc options.cc
          region_commands.cc replay.cc report_view.cc session.cc summary_view.cc table.cc terminal.cc
  LINK nixie_redrive CLI11::CLI11)

# Its table names the commands without their type, which would hide the functions of the same names.
set_source_files_properties(flags.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Little here runs once per message. Not lower: the linker keeps these files' copies of templates for the whole program.
target_compile_options(dlq PRIVATE $<$<CONFIG:Release>:-O1>)
