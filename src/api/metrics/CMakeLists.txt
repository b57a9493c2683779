nixie_sources(api endpoint.cc exposition.cc telemetry.cc)
