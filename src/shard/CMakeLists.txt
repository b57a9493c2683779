nixie_library(shard
  SOURCES long_polls.cc reads.cc shard.cc tenure.cc tenure_jobs.cc
  PUBLIC nixie_queue nixie_store)
