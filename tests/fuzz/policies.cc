// The JSON documents that configure queues, topics, triggers and keys.
#include <fnmatch.h>

#include "access/policy.h"
#include "base/text.h"
#include "filter/pattern.h"
#include "queue/access_policy.h"
#include "queue/redrive_policy.h"
#include "target.h"
#include "topic/delivery_policy.h"

namespace nixie::fuzz {
namespace {

const queue::QueueName policies_queue("r", "1", "q");

const Target filter_pattern(
    "filter",
    {R"({"a.b":[1,"x",null,{"exists":false}],"$or":[{"c":[{"numeric":[">",0,"<=",5]}]},{"d":[{"cidr":"10.0.0.0/9"}]}]})"
     "\n"
     R"({"a":[{"b":[1]}],"c":2.5,"d":"10.1.1.1","e":"\ud83d"})",
     R"({"a":{"b":[{"prefix":{"equals-ignore-case":"É"}},{"anything-but":{"wildcard":["x*\\*y"]}},{"suffix":"z"}]}})"
     "\n"
     R"({"a.b":"éa"})"},
    [](std::string_view input) {
      const auto [text, body] = parts_of<2>(input);
      const auto pattern = filter::Pattern::parse(text);
      if (!pattern) return;
      const auto document = filter::Document::from_json(body);
      filter::Budget budget;
      const auto matches = pattern->matches(document, budget);
      if (const auto twice = filter::Pattern::parse(fmt::format(R"({{"$or":[{0},{0}]}})", text))) {
        invariant(twice->matches(document, budget) == matches || budget.is_spent());
        invariant(twice->complexity().combinations == 2 * pattern->complexity().combinations);
      }
    });

const Target wildcard("wildcard", {"a*b?c*\naxbxbycz"}, [](std::string_view input) {
  const auto [pattern, text] = parts_of<2>(input);
  if (input.contains('\0') || pattern.contains('[')) return;
  invariant(access::is_like(text, pattern) == (fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0));
});

const Target access_policy(
    "access-policy",
    {R"({"Version":"2012-10-17","Statement":[{"Sid":"s","Effect":"Allow","Principal":{"AWS":["000000000000","*"]},)"
     R"("Action":"sqs:Send*","Resource":"arn:*","Condition":{"IpAddress":{"aws:SourceIp":["10.0.0.0/8","::1"]},)"
     R"("ForAllValues:ArnLikeIfExists":{"aws:PrincipalArn":"arn:aws:iam::*:user/?"},"Null":{"aws:SourceArn":true}}}]})",
     R"({"Statement":{"Effect":"Deny","NotPrincipal":{"Service":"sns"},"NotAction":["sns:*"],"NotResource":"x"}})"},
    [](std::string_view input) {
      const auto verdict_of = [](std::string_view json) {
        return access::Policy::parse(json, access::Policy::Owner::resource)
            .value()
            .evaluate({.principal = "arn:aws:iam::000000000000:user/u",
                       .account = "000000000000",
                       .action = "sqs:SendMessage",
                       .resource = policies_queue.arn(),
                       .address = "10.0.0.1"});
      };
      const auto kept = queue::parse_access_policy(input);
      if (!kept) return;
      const access::Verdict verdict = verdict_of(*kept);
      const auto wider = queue::with_permission(*kept, policies_queue, {"added", {"111111111111"}, {"*"}});
      if (wider) invariant(verdict_of(*wider) == verdict && queue::without_permission(*wider, "added"));
    });

const Target redrive_policy("redrive-policy",
                            {R"({"deadLetterTargetArn":"arn:aws:sqs:r:1:dlq","maxReceiveCount":"5"})",
                             R"({"redrivePermission":"byQueue","sourceQueueArns":["arn:aws:sqs:r:1:q"]})"},
                            [](std::string_view input) {
                              if (const auto policy = queue::parse_redrive_policy(input, policies_queue)) {
                                invariant(parse_redrive_policy(to_json(*policy), policies_queue).value() == *policy);
                              }
                              if (const auto policy = queue::parse_redrive_allow_policy(input)) {
                                const std::string json = to_json(*policy);
                                invariant(to_json(queue::parse_redrive_allow_policy(json).value()) == json);
                              }
                            });

const Target delivery_policy(
    "delivery-policy",
    {R"({"healthyRetryPolicy":{"minDelayTarget":1,"maxDelayTarget":60,"numRetries":9,"numNoDelayRetries":1,)"
     R"("numMinDelayRetries":2,"numMaxDelayRetries":3,"backoffFunction":"exponential"},)"
     R"("throttlePolicy":{"maxReceivesPerSecond":5},"requestPolicy":{"headerContentType":"text/csv"}})"},
    [](std::string_view input) {
      const auto policy = topic::DeliveryPolicy::of_subscription(std::string(input));
      if (!policy) return;
      const std::string json = policy->subscription_json();
      invariant(topic::DeliveryPolicy::of_topic(policy->topic_json()).value().subscription_json() == json);
      const topic::RetryPolicy retry = policy->retry.value_or(topic::RetryPolicy());
      for (std::int64_t last = 0, number = 0; const auto wait = retry.wait_before(number); ++number) {
        invariant(wait->count() >= last && wait->count() <= retry.most_seconds);
        last = wait->count();
      }
    });

}  // namespace
}  // namespace nixie::fuzz
