# Debian's static library is a debug build, which is slower and aborts when the disk is full.
find_library(ROCKSDB_SHARED_LIBRARY librocksdb.so REQUIRED)

nixie_library(store
  SOURCES data_folder.cc memory_store.cc rocksdb_options.cc rocksdb_store.cc
  PUBLIC nixie_base
  PRIVATE ${ROCKSDB_SHARED_LIBRARY})

nixie_test(store SOURCES conformance_test.cc test_disk.cc LINK nixie_store)
