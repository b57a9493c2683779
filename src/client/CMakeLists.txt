pkg_check_modules(libcurl REQUIRED IMPORTED_TARGET libcurl)
find_package(pugixml REQUIRED)

nixie_library(client
  SOURCES call.cc cloudwatch.cc connection.cc endpoint.cc export_credentials.cc json.cc lambda.cc message.cc nixie.cc
          query.cc settings.cc sns.cc sqs.cc
  PUBLIC nixie_aws nixie_triage
  PRIVATE nixie_http_client PkgConfig::libcurl pugixml::pugixml simdjson::simdjson)

nixie_test(client SOURCES client_test.cc LINK nixie_client)
