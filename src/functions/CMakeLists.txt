find_package(LibArchive REQUIRED)

nixie_library(functions
  SOURCES
    address.cc function.cc payloads.cc registry.cc settings.cc trigger.cc
    batches.cc events.cc lease.cc letters.cc
  PUBLIC nixie_filter nixie_http_server nixie_shard
  PRIVATE nixie_access Boost::json LibArchive::LibArchive)
add_subdirectory(workers)

nixie_test(functions
  SOURCES events_test.cc payloads_test.cc workers/fleet_test.cc
  LINK nixie_functions nixie_test_catalog LibArchive::LibArchive)
