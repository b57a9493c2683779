nixie_sources(api browse.cc selection.cc)
target_link_libraries(nixie_api PRIVATE nixie_triage)
