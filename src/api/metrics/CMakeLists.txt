nixie_sources(api endpoint.cc telemetry.cc)
