nixie_sources(api actions.cc links.cc)
target_link_libraries(nixie_api PUBLIC nixie_delivery)
