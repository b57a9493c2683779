nixie_library(shard
  SOURCES ask.cc caller.cc courier.cc long_polls.cc reads.cc shard.cc tenure.cc tenure_jobs.cc
  PUBLIC nixie_queue nixie_store)

nixie_test(shard SOURCES simulator_test.cc test_world.cc LINK nixie_shard nixie_test_catalog)
