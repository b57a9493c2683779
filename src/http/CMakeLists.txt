nixie_library(http_server
  SOURCES connection.cc event_loop.cc exchange.cc request_parser.cc server.cc
  PUBLIC nixie_base)

include(client.cmake)
