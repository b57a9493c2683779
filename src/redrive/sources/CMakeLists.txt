nixie_sources(redrive dump_reader.cc file_source.cc holdings.cc nixie_source.cc sqs_source.cc)
