nixie_library(cluster
  SOURCES channel.cc leases.cc peers.cc plan.cc roster.cc
  PUBLIC nixie_http_server nixie_shard)

nixie_test(cluster SOURCES plan_test.cc LINK nixie_cluster)
