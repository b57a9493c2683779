#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "api/sqs/shapes.h"
#include "base/text.h"

// What the three batch actions have in common.
namespace nixie::api::sqs {

template <class Entry>
struct BatchRequest {
  std::string queue_url;
  std::vector<Entry> entries;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    field(aws::Name{"Entries", Entry::request_name}, entries);
  }

  [[nodiscard]] aws::Result<> check_entries() const {
    using aws::Code;
    if (entries.empty()) {
      return aws::error(Code::empty_batch_request, "There should be at least one {} in the request.",
                        Entry::request_name);
    }
    if (entries.size() > aws::max_batch_entries) {
      return aws::error(Code::too_many_entries_in_batch_request,
                        "Maximum number of entries per request are 10. You have sent {}.", entries.size());
    }
    for (const Entry& entry : entries) {
      if (entry.id.empty() || entry.id.size() > 80 || !is_alphanumeric_or(entry.id, "-_")) {
        return aws::error(Code::invalid_batch_entry_id,
                          "A batch entry id can only contain alphanumeric characters, hyphens and underscores. It can "
                          "be at most 80 letters long.");
      }
      if (std::ranges::count(entries, entry.id, &Entry::id) > 1) {
        return aws::error(Code::batch_entry_ids_not_distinct, "Id {} repeated.", entry.id);
      }
    }
    return {};
  }
};

struct FailedEntry {
  std::string id;
  aws::Error error;

  void describe(auto& field) {
    field("Id", id);
    field("SenderFault", aws::shape_of(error.code).sender_fault());
    field("Code", aws::shape_of(error.code).query_code);
    field("Message", error.message);
  }
};

template <class Entry, class Success>
struct BatchReply {
  std::vector<Success> successful;
  std::vector<FailedEntry> failed;

  void describe(auto& field) {
    field(aws::Name{"Successful", Entry::result_name}, successful);
    field(aws::Name{"Failed", "BatchResultErrorEntry"}, failed);
  }
};

}  // namespace nixie::api::sqs
