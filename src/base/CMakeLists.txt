find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

nixie_library(base
  SOURCES backoff.cc bytes.cc digest.cc encoding.cc log.cc text.cc time.cc uuid.cc file.cc json.cc
          network.cc yaml.cc
  PUBLIC fmt::fmt Boost::headers Threads::Threads
  PRIVATE OpenSSL::Crypto Boost::url simdjson::simdjson spdlog::spdlog PkgConfig::xxhash Boost::json yaml-cpp)

nixie_test(base SOURCES base_test.cc LINK nixie_base)
