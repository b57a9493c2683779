nixie_library(filter
  SOURCES condition.cc document.cc pattern.cc
  PUBLIC nixie_aws
  PRIVATE Boost::json)

nixie_test(filter SOURCES pattern_test.cc LINK nixie_filter)
