nixie_library(topic
  SOURCES topics.cc
  PUBLIC nixie_queue)
