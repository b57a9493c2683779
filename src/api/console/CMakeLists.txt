nixie_sources(api pages.cc)
