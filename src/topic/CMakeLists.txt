nixie_library(topic
  SOURCES
    delivery_policy.cc envelope.cc settings.cc signer.cc topic.cc
    annex.cc fan_out.cc forwarding.cc post.cc subscribe.cc topics.cc
  PUBLIC nixie_filter nixie_queue
  PRIVATE OpenSSL::Crypto)

nixie_test(topic SOURCES fan_out_test.cc topic_test.cc LINK nixie_topic nixie_test_catalog)
