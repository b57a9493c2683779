find_package(spdlog REQUIRED)

nixie_sources(api audit_log.cc authenticate.cc forwarding.cc front.cc site.cc test_controls.cc peer_calls.cc refusal.cc)
target_link_libraries(nixie_api PRIVATE spdlog::spdlog)
