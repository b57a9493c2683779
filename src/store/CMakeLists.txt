# The static library starts about 20 ms sooner than the shared one, whose symbols must all be resolved.
find_library(ROCKSDB_LIBRARY librocksdb.a REQUIRED)
pkg_check_modules(compression REQUIRED IMPORTED_TARGET snappy zlib liblz4 libzstd libisal)
find_package(BZip2 REQUIRED)

nixie_library(store
  SOURCES journal.cc journaled_database.cc rocksdb_crc.cc rocksdb_options.cc rocksdb_store.cc data_folder.cc
    memory_store.cc cipher.cc encrypted_store.cc backup.cc backup_socket.cc label.cc
  PUBLIC nixie_base
  PRIVATE OpenSSL::Crypto ${ROCKSDB_LIBRARY} PkgConfig::compression BZip2::BZip2 ${CMAKE_DL_LIBS})
set(crc32c _ZN7rocksdb6crc32c6ExtendEjPKcm)
target_link_options(nixie_store INTERFACE LINKER:--wrap=${crc32c},--undefined=__wrap_${crc32c})
add_subdirectory(postgres)

nixie_test(store SOURCES conformance_test.cc test_disk.cc LINK nixie_store
  LAUNCHER node ${PROJECT_SOURCE_DIR}/tests/e2e/support/with-postgres.mjs)
