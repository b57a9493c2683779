# Every preset defines the program, so that clang-tidy sees its code. Only `fuzz` can link it.
find_package(LibArchive REQUIRED)
find_package(pugixml REQUIRED)
nixie_program(nixie-fuzz
  SOURCES target.cc requests.cc values.cc policies.cc records.cc catalogs.cc links.cc letters.cc files.cc
          functions.cc
  LINK nixie_access nixie_alarm nixie_redrive nixie_test_catalog nixie_topic LibArchive::LibArchive pugixml::pugixml
       rocksdb)
set_target_properties(nixie-fuzz PROPERTIES EXCLUDE_FROM_ALL ON)

if(NIXIE_SANITIZE MATCHES fuzzer)
  # The rest of these files' libraries would double the build's time.
  set(parsers cluster/channel.cc delivery/addresses.cc http/exchange.cc http/request_parser.cc
              functions/address.cc functions/events.cc functions/function.cc functions/lease.cc functions/letters.cc
              functions/payloads.cc functions/registry.cc functions/settings.cc functions/trigger.cc
              functions/workers/package.cc
              resources/code.cc resources/declaration.cc resources/entry.cc resources/resource.cc
              store/backup.cc store/cipher.cc store/journal.cc store/label.cc store/memory_store.cc)
  list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/src/)
  target_sources(nixie-fuzz PRIVATE ${parsers})
  set_source_files_properties(${parsers} PROPERTIES UNITY_GROUP parsers)
  target_link_options(nixie-fuzz PRIVATE -fsanitize=fuzzer)
endif()
