nixie_library(triage
  SOURCES report.cc
  PUBLIC nixie_aws
  PRIVATE Boost::json simdjson::simdjson)
