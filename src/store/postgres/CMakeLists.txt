find_package(PostgreSQL REQUIRED)

nixie_sources(store database.cc postgres_store.cc schema.cc)
target_link_libraries(nixie_store PRIVATE PostgreSQL::PostgreSQL)
