find_library(JQ_LIBRARY jq REQUIRED)

nixie_library(redrive
  SOURCES alerts.cc doctor.cc drain_file.cc dump_reader.cc edit.cc expression.cc expression_text.cc feeders.cc
          holdings.cc id_set.cc journal.cc jq_document.cc ledger.cc letter.cc nixie_source.cc notification.cc origin.cc
          outbox.cc pipeline.cc replay_schedule.cc sending_sink.cc setup.cc sinks.cc sqs_source.cc stages.cc survey.cc
          target.cc
  PUBLIC nixie_client
  PRIVATE ${JQ_LIBRARY})

nixie_test(redrive SOURCES expression_test.cc pipeline_test.cc LINK nixie_redrive)
