nixie_sources(api cluster_gauges.cc endpoint.cc exposition.cc telemetry.cc)
