# This folder has what all actions share, and includes none of its sub-folders. Each of those includes only the ones
# before it.
nixie_library(api
  SOURCES
    draft.cc protocols.cc query_protocol.cc rpc_protocols.cc services.cc call.cc
    rights.cc rules.cc expansion.cc
  PUBLIC nixie_access nixie_cluster nixie_http_server nixie_shard
  PRIVATE nixie_topic Boost::url)

foreach(folder sqs own sns cloudwatch lambda metrics console front)
  add_subdirectory(${folder})
endforeach()
