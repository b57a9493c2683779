nixie_library(demo SOURCES incident.cc resources.cc PUBLIC nixie_shard PRIVATE nixie_alarm nixie_topic)
