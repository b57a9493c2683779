nixie_library(http_server
  SOURCES certificate.cc connection.cc event_loop.cc exchange.cc link.cc local_users.cc request_parser.cc server.cc
  PUBLIC nixie_base
  PRIVATE Boost::url OpenSSL::SSL)

include(client.cmake)
