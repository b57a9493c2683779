nixie_sources(api describe.cc forwarding.cc gauges.cc)
target_link_libraries(nixie_api PUBLIC nixie_cluster)
