nixie_library(access
  SOURCES condition.cc policy.cc keyring.cc roles.cc signature.cc
  PUBLIC nixie_aws
  PRIVATE Boost::json)

nixie_test(access SOURCES policy_test.cc LINK nixie_access)
