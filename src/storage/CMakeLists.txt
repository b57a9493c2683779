nixie_library(storage
  SOURCES backups.cc placement.cc storage.cc
  PUBLIC nixie_cluster
  PRIVATE nixie_api)
