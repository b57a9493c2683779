cmake_minimum_required(VERSION 3.25)
project(nixie VERSION 0.1.0 LANGUAGES CXX)

option(NIXIE_TESTS "Define the unit tests (target unit_tests)" ON)
set(NIXIE_FILES_PER_UNIT 6 CACHE STRING "How many source files of a folder are compiled together")
set(NIXIE_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)

# A folder includes only the folders before it.
foreach(folder base aws access filter triage queue topic alarm http store shard cluster delivery functions demo api
               storage resources client redrive)
  add_subdirectory(src/${folder})
endforeach()
foreach(folder apps/nixie apps/dlq bench)
  add_subdirectory(${folder})
endforeach()
if(NIXIE_TESTS)
  add_subdirectory(tests/fuzz)
endif()
include(cmake/install.cmake)
