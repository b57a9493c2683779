find_library(JQ_LIBRARY jq REQUIRED)

nixie_library(redrive
  SOURCES edit.cc feeders.cc notification.cc origin.cc stages.cc target.cc
          id_set.cc journal.cc ledger.cc outbox.cc outcome.cc pipeline.cc
          letter.cc replay_schedule.cc wording.cc
  PUBLIC nixie_client
  PRIVATE ${JQ_LIBRARY})

foreach(folder jq region sinks sources)
  add_subdirectory(${folder})
endforeach()

nixie_test(redrive SOURCES expression_test.cc pipeline_test.cc LINK nixie_redrive)
