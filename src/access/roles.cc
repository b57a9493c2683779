#include "access/roles.h"

#include <array>

namespace nixie::access {

std::optional<Policy> policy_of_role(std::string_view name) {
  const std::string find = R"("sqs:GetQueueUrl", "sqs:GetQueueAttributes", "sqs:ListQueues")";
  const std::string produce = R"("sqs:SendMessage", "sns:Publish", "lambda:InvokeFunction", )" + find;
  const std::string consume = R"("sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:ChangeMessageVisibility", )" + find;
  const std::string view = R"("*:Get*", "*:List*", "*:Describe*", "nixie:SummarizeMessages")";
  const std::string redrive = R"("sqs:StartMessageMoveTask", "sqs:CancelMessageMoveTask")";
  const std::array<std::pair<std::string_view, std::string>, 5> roles{{
      {"admin", R"("*")"},
      {"operator", fmt::format("{}, {}, {}, {}", view, consume, produce, redrive)},
      {"producer", produce},
      {"consumer", consume},
      {"viewer", view},
  }};
  for (const auto& [role, actions] : roles) {
    if (name != role) continue;
    const auto json =
        fmt::format(R"({{"Statement": {{"Effect": "Allow", "Resource": "*", "Action": [{}]}}}})", actions);
    return Policy::parse(json, Policy::Owner::key).value();
  }
  return std::nullopt;
}

}  // namespace nixie::access
