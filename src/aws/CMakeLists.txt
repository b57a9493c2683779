nixie_library(aws
  SOURCES arn.cc decode.cc document.cc json_writer.cc xml_writer.cc error.cc message_attributes.cc sigv4.cc
  PUBLIC nixie_base
  PRIVATE simdjson::simdjson)
set_source_files_properties(message_attributes.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

nixie_test(aws SOURCES wire_test.cc LINK nixie_aws)
