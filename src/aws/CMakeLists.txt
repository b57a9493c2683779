pkg_check_modules(CBOR REQUIRED IMPORTED_TARGET libcbor)
find_package(ZLIB REQUIRED)

nixie_library(aws
  SOURCES
    arn.cc decode.cc document.cc json_writer.cc xml_writer.cc error.cc message_attributes.cc sigv4.cc
    cbor_document.cc cbor_writer.cc encode.cc gzip.cc iso_time.cc
  PUBLIC nixie_base
  PRIVATE simdjson::simdjson PkgConfig::CBOR ZLIB::ZLIB)
set_source_files_properties(message_attributes.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

nixie_test(aws SOURCES wire_test.cc LINK nixie_aws)
