nixie_library(alarm
  SOURCES watch.cc
  PUBLIC nixie_queue)
