#include "access/policy.h"

#include <fnmatch.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace nixie::access {
namespace {

constexpr Attempt send_to_orders{.principal = "arn:aws:iam::000000000000:user/app",
                                 .account = "000000000000",
                                 .action = "sqs:SendMessage",
                                 .resource = "arn:aws:sqs:eu-west-1:000000000000:orders",
                                 .region = "eu-west-1",
                                 .address = "10.1.2.3"};

Fallible<Policy> of_queue(std::string_view statements) {
  return Policy::parse(fmt::format(R"({{"Statement": [{}]}})", statements), Policy::Owner::resource);
}

Verdict verdict(std::string_view effect, std::string_view members, const Attempt& attempt = send_to_orders) {
  return of_queue(fmt::format(R"({{"Effect": "{}", {}}})", effect, members)).value().evaluate(attempt);
}

bool holds(std::string_view condition) {
  return verdict("Allow", fmt::format(R"("Principal": "*", "Action": "*", "Condition": {{{}}})", condition)) ==
         Verdict::allowed;
}

RC_GTEST_PROP(Wildcards, AgreeWithTheCLibrary, ()) {
  const auto text = *rc::gen::resize(8, rc::gen::container<std::string>(rc::gen::element('a', 'b', '*')));
  const auto pattern = *rc::gen::resize(8, rc::gen::container<std::string>(rc::gen::element('a', 'b', '*', '?')));
  RC_ASSERT(is_like(text, pattern) == (fnmatch(pattern.c_str(), text.c_str(), 0) == 0));
}

RC_GTEST_PROP(Policy, ADenialWinsWhereverItStands, (const std::vector<bool>& denials)) {
  std::string statements = R"({"Effect": "Deny", "Principal": "*", "Action": "sns:*"})";
  for (const bool denies : denials)
    statements +=
        fmt::format(R"(, {{"Effect": "{}", "Principal": "*", "Action": "SQS:send*"}})", denies ? "Deny" : "Allow");
  const Verdict otherwise = denials.empty() ? Verdict::silent : Verdict::allowed;
  const bool denied = std::find(denials.begin(), denials.end(), true) != denials.end();
  RC_ASSERT(of_queue(statements).value().evaluate(send_to_orders) == (denied ? Verdict::denied : otherwise));
}

TEST(Policy, AGrantToTheAccountGrantsNoKeyAnythingButADenialBindsThemAll) {
  for (const auto* account : {"000000000000", "arn:aws:iam::000000000000:root"}) {
    const auto members = fmt::format(R"("Principal": {{"AWS": "{}"}}, "Action": "*")", account);
    EXPECT_EQ(verdict("Allow", members), Verdict::silent);
    EXPECT_EQ(verdict("Deny", members), Verdict::denied);
  }
  EXPECT_EQ(verdict("Allow", R"("Principal": {"AWS": "arn:aws:iam::000000000000:user/app"}, "Action": "*")"),
            Verdict::allowed);
  EXPECT_EQ(verdict("Allow", R"("Principal": {"Service": "sns.amazonaws.com"}, "Action": "*")"), Verdict::silent);
  EXPECT_EQ(verdict("Deny", R"("NotPrincipal": {"AWS": "arn:aws:iam::000000000000:user/x"}, "Action": "*")"),
            Verdict::denied);
}

TEST(Policy, EitherNameOfAnActionGrantsDeniesAndExcludesIt) {
  Attempt listing = send_to_orders;
  listing.action = "nixie:ListMessages";
  listing.also_known_as = "sqs:ReceiveMessage";
  EXPECT_EQ(verdict("Allow", R"("Principal": "*", "Action": "sqs:Receive*")", listing), Verdict::allowed);
  EXPECT_EQ(verdict("Deny", R"("Principal": "*", "Action": "sqs:*")", listing), Verdict::denied);
  EXPECT_EQ(verdict("Allow", R"("Principal": "*", "NotAction": "sqs:ReceiveMessage")", listing), Verdict::silent);
}

TEST(Conditions, TestTheRequest) {
  EXPECT_TRUE(holds(R"("Bool": {"aws:SecureTransport": false})"));
  EXPECT_FALSE(holds(R"("Bool": {"aws:securetransport": "true"})"));
  EXPECT_TRUE(holds(R"("StringLike": {"aws:RequestedRegion": ["us-*", "eu-*"], "aws:username": "app"})"));
  EXPECT_FALSE(holds(R"("StringLike": {"aws:RequestedRegion": "eu-*", "aws:username": "other"})"));
  EXPECT_FALSE(holds(R"("StringNotEquals": {"aws:username": ["app", "other"]})"));
  EXPECT_TRUE(holds(R"("ArnLike": {"aws:PrincipalArn": "arn:aws:iam::*:user/a*"})"));
  EXPECT_FALSE(holds(R"("ArnLike": {"aws:PrincipalArn": "arn:*:user/app"})"));
  EXPECT_TRUE(holds(R"("IpAddress": {"aws:SourceIp": "10.1.0.0/22"})"));
  EXPECT_FALSE(holds(R"("IpAddress": {"aws:SourceIp": ["10.1.0.0/23", "fd00::/8"]})"));
}

TEST(Conditions, TreatAMissingKeyAsIamDoes) {
  EXPECT_FALSE(holds(R"("StringEquals": {"AWS:SourceOwner": "000000000000"})"));
  EXPECT_TRUE(holds(R"("ArnNotLike": {"aws:SourceArn": "*"})"));
  EXPECT_TRUE(holds(R"("StringEqualsIfExists": {"aws:SourceVpc": "a"})"));
  EXPECT_TRUE(holds(R"("ForAllValues:StringEquals": {"aws:SourceVpc": "a"})"));
  EXPECT_FALSE(holds(R"("ForAnyValue:StringNotEquals": {"aws:SourceVpc": "a"})"));
  EXPECT_TRUE(holds(R"("Null": {"aws:SourceVpc": true, "aws:username": false})"));
  EXPECT_FALSE(holds(R"("Null": {"aws:username": true})"));
}

TEST(Policy, WhatCannotBeEvaluatedIsRefused) {
  for (const auto* members : {
           R"("Action": "*", "Condition": {"DateLessThan": {"aws:CurrentTime": "2030-01-01"}})",
           R"("Action": "*", "Condition": {"StringEquals": {"aws:ResourceTag/team": "a"}})",
           R"("Action": "*", "Condition": {"IpAddress": {"aws:SourceIp": "10.0.0.0/33"}})",
           R"("Action": "*", "Condition": {"Bool": {"aws:SecureTransport": "no"}})",
           R"("Action": "*", "Resource": "arn:aws:sqs:*:*:${aws:username}")",
           R"("Action": "*", "NotAction": "sqs:PurgeQueue")",
           R"("Action": "*", "Conditions": {})",
           R"("Action": "SendMessage")",
           R"("Action": [])",
           R"("Action": "*", "Principal": {"AWS": "arn:aws:iam::000000000000:user/*"})",
           R"("Action": "*", "Principal": {"AWS": "producer"})",
       }) {
    EXPECT_FALSE(of_queue(fmt::format(R"({{"Effect": "Deny", "Principal": "*", {}}})", members))) << members;
  }
}

}  // namespace
}  // namespace nixie::access
