nixie_library(triage
  SOURCES code_list.cc cover.cc dead_letter.cc diagnosis.cc envelope.cc error_groups.cc error_pattern.cc error_regex.cc
          field_table.cc json_parser.cc json_text.cc payload_groups.cc predicate.cc predicate_parser.cc report.cc
          search.cc summarizer.cc survey.cc tally.cc text.cc timeline.cc trait.cc
  PUBLIC nixie_aws
  PRIVATE Boost::json simdjson::simdjson)

find_library(JQ_LIBRARY jq REQUIRED)
nixie_test(triage
  SOURCES envelope_test.cc incident_test.cc summarizer_test.cc test_queue.cc
  LINK nixie_triage Boost::json ${JQ_LIBRARY})
