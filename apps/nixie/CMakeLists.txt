find_package(CLI11 REQUIRED)

nixie_program(nixie
  SOURCES main.cc node.cc shard_host.cc
  LINK nixie_alarm nixie_api nixie_demo nixie_resources nixie_storage Boost::url CLI11::CLI11)
target_sources(nixie PRIVATE options.cc)
# It runs once, and CLI11 is slow to optimise. Not -O0: the linker could pick its copies of shared templates.
set_source_files_properties(options.cc PROPERTIES COMPILE_OPTIONS -O1)
