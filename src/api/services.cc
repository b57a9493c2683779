#include "api/services.h"

#include "aws/arn.h"

namespace nixie::api {
namespace {

struct Identity {
  std::string arn;

  void describe(auto& field) {
    field("UserId", account_id);
    field("Account", account_id);
    field("Arn", arn);
  }
};

Reply<Identity> get_caller_identity(Call& call, Nothing& /*request*/) {
  co_return Identity{fmt::format("arn:{}:iam::{}:root", aws::partition_of(call.region), account_id)};
}

Service with_actions(Service service, std::initializer_list<void (*)(Actions&)> files) {
  for (const auto add : files) add(service.actions);
  return service;
}

}  // namespace

const Service& sqs_service() {
  using namespace sqs;
  static const Service service =
      with_actions({"AmazonSQS", "com.amazonaws.sqs", "http://queue.amazonaws.com/doc/2012-11-05/"},
                   {add_acknowledge, add_attributes, add_listings, add_move_tasks, add_permissions, add_queues,
                    add_receive, add_send, add_tags});
  return service;
}

const Service& sts_service() {
  static const Service service =
      with_actions({.xml_namespace = "https://sts.amazonaws.com/doc/2011-06-15/"},
                   {[](Actions& actions) { actions.add<get_caller_identity>("GetCallerIdentity"); }});
  return service;
}

const Service& nixie_service() {
  static const Service service = with_actions({"Nixie", "com.amazonaws.sqs", "", aws::UnknownMembers::refuse},
                                              {own::add_browse, own::add_selection});
  return service;
}

}  // namespace nixie::api
