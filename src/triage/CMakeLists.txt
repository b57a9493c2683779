nixie_library(triage
  SOURCES code_list.cc cover.cc dead_letter.cc diagnosis.cc envelope.cc error_groups.cc error_pattern.cc field_table.cc
          json_parser.cc payload_groups.cc report.cc summarizer.cc survey.cc tally.cc text.cc trait.cc
  PUBLIC nixie_aws
  PRIVATE Boost::json simdjson::simdjson)
