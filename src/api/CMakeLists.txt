find_package(spdlog REQUIRED)

nixie_library(api
  SOURCES
    call.cc front.cc protocols.cc services.cc site.cc test_controls.cc
    draft.cc query_protocol.cc rpc_protocols.cc
  PUBLIC nixie_http_server nixie_shard
  PRIVATE Boost::url)

foreach(folder access cluster sqs own sns cloudwatch lambda metrics console)
  add_subdirectory(${folder})
endforeach()
