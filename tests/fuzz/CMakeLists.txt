# Every preset defines the program, so that clang-tidy sees its code. Only `fuzz` can link it.
find_package(pugixml REQUIRED)
nixie_program(nixie-fuzz
  SOURCES target.cc requests.cc values.cc policies.cc records.cc letters.cc files.cc
  LINK nixie_access nixie_filter nixie_redrive nixie_test_catalog pugixml::pugixml rocksdb)
set_target_properties(nixie-fuzz PROPERTIES EXCLUDE_FROM_ALL ON)

if(NIXIE_SANITIZE MATCHES fuzzer)
  # The rest of these files' libraries would double the build's time.
  set(parsers functions/address.cc http/exchange.cc http/request_parser.cc store/backup.cc store/journal.cc
              store/memory_store.cc topic/delivery_policy.cc)
  list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/src/)
  target_sources(nixie-fuzz PRIVATE ${parsers})
  set_source_files_properties(${parsers} PROPERTIES UNITY_GROUP parsers)
  target_link_options(nixie-fuzz PRIVATE -fsanitize=fuzzer)
endif()
