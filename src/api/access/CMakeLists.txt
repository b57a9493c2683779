nixie_sources(api audit_log.cc authenticate.cc rights.cc rules.cc)
target_link_libraries(nixie_api PUBLIC nixie_access PRIVATE nixie_topic spdlog::spdlog)
