nixie_sources(api
  routes.cc shapes.cc configuration.cc deployment.cc functions.cc versions.cc
  concurrency.cc event_policies.cc invoke.cc permissions.cc tags.cc triggers.cc endpoint.cc)
target_link_libraries(nixie_api PUBLIC nixie_functions)
