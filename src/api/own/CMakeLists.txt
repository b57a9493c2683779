nixie_sources(api browse.cc cluster.cc overview.cc pages.cc selection.cc summary.cc)
target_link_libraries(nixie_api PRIVATE nixie_triage)
