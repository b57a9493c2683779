nixie_library(triage
  SOURCES code_list.cc cover.cc dead_letter.cc diagnosis.cc envelope.cc error_groups.cc error_pattern.cc field_table.cc
          json_parser.cc payload_groups.cc report.cc summarizer.cc survey.cc tally.cc text.cc trait.cc
  PUBLIC nixie_aws
  PRIVATE Boost::json simdjson::simdjson)

find_library(JQ_LIBRARY jq REQUIRED)
nixie_test(triage
  SOURCES envelope_test.cc incident_test.cc summarizer_test.cc test_queue.cc
  LINK nixie_triage Boost::json ${JQ_LIBRARY})
