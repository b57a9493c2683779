nixie_sources(api routes.cc)
target_link_libraries(nixie_api PUBLIC nixie_functions)
