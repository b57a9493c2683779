nixie_program(nixie-load
  SOURCES load/connections.cc load/main.cc load/messages.cc load/workloads.cc
  LINK nixie_aws simdjson::simdjson)
set_target_properties(nixie-load PROPERTIES EXCLUDE_FROM_ALL ON)
