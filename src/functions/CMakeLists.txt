nixie_library(functions
  SOURCES
    address.cc function.cc registry.cc runner.cc settings.cc trigger.cc
    batches.cc events.cc lease.cc letters.cc payloads.cc
  PUBLIC nixie_filter nixie_http_server nixie_shard
  PRIVATE nixie_access Boost::json)
add_subdirectory(workers)
