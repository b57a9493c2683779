nixie_sources(api pages.cc)
add_subdirectory(${PROJECT_SOURCE_DIR}/console ${PROJECT_BINARY_DIR}/console)
