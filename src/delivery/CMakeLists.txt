nixie_library(delivery
  SOURCES postroom.cc
  PUBLIC nixie_shard nixie_topic)
