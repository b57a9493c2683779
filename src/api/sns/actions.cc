#include "api/services.h"
#include "api/sns/shapes.h"

namespace nixie::api::sns {
namespace {

Reply<Nothing> refuse_mobile(Call& /*call*/, Nothing& /*request*/) {
  co_return aws::error(aws::Code::invalid_action, "Nixie does not support SMS or mobile push.");
}

Reply<Nothing> refuse_data_protection(Call& /*call*/, Nothing& /*request*/) {
  co_return aws::error(aws::Code::invalid_action, "Nixie does not support data protection policies.");
}

}  // namespace

void add_actions(Actions& actions) {
  for (const auto add : {add_listings, add_publish, add_subscriptions, add_tags, add_topics}) add(actions);
  for (const std::string_view name : {"CheckIfPhoneNumberIsOptedOut",
                                      "CreatePlatformApplication",
                                      "CreatePlatformEndpoint",
                                      "CreateSMSSandboxPhoneNumber",
                                      "DeleteEndpoint",
                                      "DeletePlatformApplication",
                                      "DeleteSMSSandboxPhoneNumber",
                                      "GetEndpointAttributes",
                                      "GetPlatformApplicationAttributes",
                                      "GetSMSAttributes",
                                      "GetSMSSandboxAccountStatus",
                                      "ListEndpointsByPlatformApplication",
                                      "ListOriginationNumbers",
                                      "ListPhoneNumbersOptedOut",
                                      "ListPlatformApplications",
                                      "ListSMSSandboxPhoneNumbers",
                                      "OptInPhoneNumber",
                                      "SetEndpointAttributes",
                                      "SetPlatformApplicationAttributes",
                                      "SetSMSAttributes",
                                      "VerifySMSSandboxPhoneNumber"}) {
    actions.add<refuse_mobile>(name);
  }
  actions.add<refuse_data_protection>("GetDataProtectionPolicy");
  actions.add<refuse_data_protection>("PutDataProtectionPolicy");
}

}  // namespace nixie::api::sns
