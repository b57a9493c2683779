find_package(CLI11 REQUIRED)

nixie_program(nixie
  SOURCES main.cc node.cc options.cc
  LINK nixie_api CLI11::CLI11)
# It runs once, and optimising CLI11 takes ten seconds.
set_source_files_properties(options.cc PROPERTIES COMPILE_OPTIONS -O0)
