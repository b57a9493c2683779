#include "api/services.h"

#include <array>

#include "access/keyring.h"
#include "aws/arn.h"

namespace nixie::api {
namespace {

struct Identity {
  std::string user;
  std::string arn;

  void describe(auto& field) {
    field("UserId", user);
    field("Account", account_id);
    field("Arn", arn);
  }
};

Reply<Identity> get_caller_identity(Call& call, Nothing& /*request*/) {
  if (call.intent.key) co_return Identity{call.intent.key->id, call.intent.key->principal};
  co_return Identity{std::string(account_id), aws::root_of(account_id, call.region)};
}

Service with_actions(Service service, std::initializer_list<void (*)(Actions&)> files) {
  for (const auto add : files) add(service.actions);
  return service;
}

}  // namespace

const Service& sqs_service() {
  using namespace sqs;
  static const Service service = with_actions({"sqs", "2012-11-05", "AmazonSQS", "com.amazonaws.sqs",
                                               "http://queue.amazonaws.com/doc/2012-11-05/", aws::QueryLayout::flat},
                                              {add_acknowledge, add_attributes, add_listings, add_move_tasks,
                                               add_permissions, add_queues, add_receive, add_send, add_tags});
  return service;
}

const Service& sts_service() {
  static const Service service = with_actions(
      {.name = "sts", .version = "2011-06-15", .xml_namespace = "https://sts.amazonaws.com/doc/2011-06-15/"},
      {[](Actions& actions) { actions.add<get_caller_identity>("GetCallerIdentity"); }});
  return service;
}

const Service& sns_service() {
  static const Service service = with_actions(
      {.name = "sns", .version = "2010-03-31", .xml_namespace = "http://sns.amazonaws.com/doc/2010-03-31/"},
      {sns::add_actions});
  return service;
}

const Service& cloudwatch_service() {
  static const Service service =
      with_actions({"monitoring", "2010-08-01", "GraniteServiceVersion20100801", "com.amazonaws.cloudwatch.v2010_08_01",
                    "http://monitoring.amazonaws.com/doc/2010-08-01/"},
                   {cloudwatch::add_actions});
  return service;
}

const Service& nixie_service() {
  static const Service service =
      with_actions({.name = "nixie",
                    .json_target = "Nixie",
                    .json_namespace = "com.amazonaws.sqs",
                    .unknown_members = aws::UnknownMembers::refuse},
                   {own::add_browse, own::add_cluster, own::add_overview, own::add_selection, own::add_summary});
  return service;
}

std::span<const Service* const> all_services() {
  static const std::array services{&sqs_service(), &sts_service(), &sns_service(), &cloudwatch_service(),
                                   &nixie_service()};
  return services;
}

}  // namespace nixie::api
