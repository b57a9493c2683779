nixie_sources(api actions.cc links.cc listings.cc shapes.cc tags.cc topics.cc publish.cc subscriptions.cc)
target_link_libraries(nixie_api PUBLIC nixie_delivery)
