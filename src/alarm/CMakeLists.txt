nixie_library(alarm
  SOURCES
    alarm.cc built_in.cc config.cc evaluation.cc history.cc journal.cc metric.cc metrics.cc notice.cc series.cc watch.cc
    watch_rounds.cc
  PUBLIC nixie_queue)

nixie_test(alarm SOURCES evaluation_test.cc history_test.cc watch_test.cc LINK nixie_alarm nixie_test_catalog)
