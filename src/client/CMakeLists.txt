pkg_check_modules(libcurl REQUIRED IMPORTED_TARGET libcurl)

nixie_library(client
  SOURCES connection.cc endpoint.cc export_credentials.cc json.cc message.cc nixie.cc settings.cc sqs.cc
  PUBLIC nixie_aws nixie_triage
  PRIVATE nixie_http_client PkgConfig::libcurl simdjson::simdjson)

nixie_test(client SOURCES client_test.cc LINK nixie_client)
