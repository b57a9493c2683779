find_package(LibArchive REQUIRED)

nixie_library(resources
  SOURCES apply.cc code.cc declaration.cc entry.cc own_client.cc steps.cc resource.cc
  PUBLIC nixie_api
  PRIVATE Boost::json LibArchive::LibArchive)
