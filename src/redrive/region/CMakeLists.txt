nixie_sources(redrive alerts.cc doctor.cc setup.cc survey.cc)
