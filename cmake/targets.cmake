if(NIXIE_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  add_custom_target(unit_tests)
endif()

# nixie_sources(<name> FILE...) adds this folder's files to nixie_<name>.
#
# Most of a small file's time in the compiler and in clang-tidy goes to the standard library's headers, so files are
# compiled in groups. Names in unnamed namespaces must therefore be unique within a folder.
function(nixie_sources name)
  target_sources(nixie_${name} PRIVATE ${ARGN})
  nixie_group_sources(nixie_${name} ${ARGN})
endfunction()

function(nixie_group_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(index 0)
  foreach(source ${ARGN})
    math(EXPR group "${index} / ${NIXIE_FILES_PER_UNIT}")
    math(EXPR index "${index} + 1")
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${folder}_${group})
  endforeach()
endfunction()

# nixie_embed(<name> <function> FILE) defines `std::string_view nixie::embedded::<function>()`, the file's bytes, in
# nixie_<name>. Its user declares it.
function(nixie_embed name function file)
  cmake_path(ABSOLUTE_PATH file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cc)
  add_custom_command(OUTPUT ${source} DEPENDS ${file} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DINPUT=${file} -DOUTPUT=${source}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_library(nixie_embedded_${function} STATIC ${source})
  target_link_libraries(nixie_${name} PRIVATE nixie_embedded_${function})
endfunction()

# nixie_library(<name> SOURCES ... [PUBLIC ...] [PRIVATE ...]) defines nixie_<name>, included from the source root.
function(nixie_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(nixie_${name} STATIC)
  nixie_sources(${name} ${ARG_SOURCES})
  target_include_directories(nixie_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(nixie_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  set_target_properties(nixie_${name} PROPERTIES COMPILE_WARNING_AS_ERROR ON)
endfunction()

# nixie_program(<name> SOURCES ... LINK ...) defines bin/<name>.
function(nixie_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  nixie_group_sources(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${NIXIE_ALLOCATOR} ${ARG_LINK})
  target_compile_definitions(${name} PRIVATE NIXIE_VERSION="${PROJECT_VERSION}")
  set_target_properties(${name} PROPERTIES COMPILE_WARNING_AS_ERROR ON)
endfunction()

# nixie_test(<name> SOURCES ... LINK ... [LAUNCHER ...]) defines <name>_test. Test code is not optimised, which halves
# its build time.
function(nixie_test name)
  if(NOT NIXIE_TESTS)
    return()
  endif()
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK;LAUNCHER" ${ARGN})
  add_executable(${name}_test EXCLUDE_FROM_ALL ${ARG_SOURCES})
  nixie_group_sources(${name}_test ${ARG_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${ARG_LINK} GTest::gtest_main rapidcheck)
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(unit_tests ${name}_test)
  add_test(NAME ${name} COMMAND ${ARG_LAUNCHER} $<TARGET_FILE:${name}_test> --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()
