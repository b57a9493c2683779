nixie_library(api
  SOURCES
    call.cc front.cc protocols.cc services.cc site.cc test_controls.cc
    own/browse.cc own/selection.cc
    sqs/acknowledge.cc sqs/attributes.cc sqs/listings.cc sqs/move_tasks.cc sqs/permissions.cc sqs/queues.cc
    sqs/receive.cc sqs/received.cc sqs/send.cc sqs/shapes.cc sqs/tags.cc
  PUBLIC nixie_http_server nixie_shard
  PRIVATE nixie_triage Boost::url)
