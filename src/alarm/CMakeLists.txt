nixie_library(alarm
  SOURCES
    alarm.cc built_in.cc config.cc evaluation.cc history.cc journal.cc metric.cc metrics.cc notice.cc series.cc watch.cc
    watch_rounds.cc
  PUBLIC nixie_queue)
