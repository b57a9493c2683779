nixie_sources(triage
  code_list.cc cover.cc diagnosis.cc field_table.cc survey.cc trait.cc
  error_groups.cc error_pattern.cc payload_groups.cc summarizer.cc tally.cc timeline.cc contrast.cc magnitude.cc)
