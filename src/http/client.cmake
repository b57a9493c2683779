pkg_check_modules(libcurl REQUIRED IMPORTED_TARGET libcurl>=7.84)

nixie_library(http_client
  SOURCES client.cc
  PUBLIC nixie_base
  PRIVATE PkgConfig::libcurl)
