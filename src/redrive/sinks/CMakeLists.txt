nixie_sources(redrive drain_file.cc function_sink.cc nixie_sink.cc sending_sink.cc)
