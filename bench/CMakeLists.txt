find_package(pugixml REQUIRED)

nixie_program(nixie-load
  SOURCES load/connections.cc load/consumer.cc load/json_calls.cc load/latency.cc load/main.cc load/messages.cc
          load/producer.cc load/query_calls.cc load/throughput.cc
  LINK nixie_aws pugixml::pugixml simdjson::simdjson)
set_target_properties(nixie-load PROPERTIES EXCLUDE_FROM_ALL ON)
