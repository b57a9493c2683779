nixie_library(functions
  SOURCES registry.cc runner.cc
  PUBLIC nixie_shard nixie_http_server)
