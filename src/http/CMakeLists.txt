nixie_library(http_server
  SOURCES certificate.cc connection.cc event_loop.cc exchange.cc request_parser.cc server.cc
  PUBLIC nixie_base
  PRIVATE OpenSSL::SSL)

include(client.cmake)
