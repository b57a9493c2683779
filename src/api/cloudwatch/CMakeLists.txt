nixie_sources(api
  alarm_history.cc alarm_listings.cc alarms.cc metric_data.cc queries.cc shapes.cc statistics.cc tags.cc)
target_link_libraries(nixie_api PUBLIC nixie_alarm)
