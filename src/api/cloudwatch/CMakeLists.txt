nixie_sources(api actions.cc)
target_link_libraries(nixie_api PUBLIC nixie_alarm)
