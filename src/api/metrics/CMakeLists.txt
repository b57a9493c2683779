nixie_sources(api endpoint.cc)
