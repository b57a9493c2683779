pkg_check_modules(libcurl REQUIRED IMPORTED_TARGET libcurl)

nixie_library(delivery
  SOURCES addresses.cc carrier.cc mail.cc postroom.cc webhook.cc
  PUBLIC nixie_shard nixie_topic
  PRIVATE nixie_http_client PkgConfig::libcurl)

nixie_test(delivery SOURCES addresses_test.cc LINK nixie_delivery nixie_http_client)
