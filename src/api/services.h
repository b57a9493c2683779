#pragma once

#include <span>
#include <string_view>

#include "api/actions.h"

namespace nixie::api {

struct Service {
  std::string_view name;            // in a signature's scope
  std::string_view version;         // of its Query protocol; empty if it has none
  std::string_view json_target;     // X-Amz-Target before the dot; empty if it has no JSON protocol
  std::string_view json_namespace;  // of its errors
  std::string_view xml_namespace;
  aws::QueryLayout layout = aws::QueryLayout::wrapped;
  aws::UnknownMembers unknown_members = aws::UnknownMembers::ignore;
  Actions actions;
};

[[nodiscard]] const Service& sqs_service();
[[nodiscard]] const Service& sts_service();
[[nodiscard]] const Service& sns_service();
[[nodiscard]] const Service& cloudwatch_service();
[[nodiscard]] const Service& nixie_service();

// SQS is the first.
[[nodiscard]] std::span<const Service* const> all_services();

// Each adds the actions of the file that it is named after.
namespace sqs {
void add_acknowledge(Actions& actions);
void add_attributes(Actions& actions);
void add_listings(Actions& actions);
void add_move_tasks(Actions& actions);
void add_permissions(Actions& actions);
void add_queues(Actions& actions);
void add_receive(Actions& actions);
void add_send(Actions& actions);
void add_tags(Actions& actions);
}  // namespace sqs

namespace own {
void add_browse(Actions& actions);
void add_cluster(Actions& actions);
void add_overview(Actions& actions);
void add_selection(Actions& actions);
void add_summary(Actions& actions);
}  // namespace own

namespace sns {
void add_actions(Actions& actions);
}
namespace cloudwatch {
void add_actions(Actions& actions);
}

}  // namespace nixie::api
