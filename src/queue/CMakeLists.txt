nixie_library(queue
  SOURCES
    access_policy.cc acknowledge.cc attributes.cc backlog.cc backlog_paging.cc body_cache.cc browse.cc catalog.cc
    closed_segments.cc config.cc deduplication.cc departure.cc expiry.cc fair_order.cc fifo_order.cc ids.cc message.cc
    moving.cc outbox.cc overflow.cc advance.cc receipt_handle.cc receive.cc receive_attempts.cc records.cc
    redrive_policy.cc replay.cc selection.cc send.cc slot.cc tags.cc transfer.cc upkeep.cc window.cc
    system_attributes.cc counters.cc origins.cc management.cc settlement.cc
  PUBLIC nixie_aws
  PRIVATE nixie_access Boost::json)

if(NIXIE_TESTS)
  add_library(nixie_test_catalog STATIC EXCLUDE_FROM_ALL test_catalog.cc)
  target_link_libraries(nixie_test_catalog PUBLIC nixie_queue)
endif()
nixie_test(queue SOURCES backlog_test.cc model_test.cc parsing_test.cc LINK nixie_test_catalog)
