nixie_library(triage
  SOURCES dead_letter.cc document.cc envelope.cc error_regex.cc json_parser.cc json_text.cc
          opened_letter.cc predicate.cc predicate_parser.cc report.cc search.cc text.cc marks.cc
  PUBLIC nixie_aws
  PRIVATE Boost::json simdjson::simdjson)
add_subdirectory(causes)

find_library(JQ_LIBRARY jq REQUIRED)
nixie_test(triage
  SOURCES envelope_test.cc causes/incident_test.cc causes/summarizer_test.cc causes/test_queue.cc
  LINK nixie_triage Boost::json ${JQ_LIBRARY})
