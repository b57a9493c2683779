nixie_library(demo SOURCES incident.cc PUBLIC nixie_shard)
