nixie_sources(functions
  launch.cc output.cc package.cc ports.cc process.cc workshop.cc
  event_feed.cc feeds.cc fleet.cc supervisor.cc trigger_feed.cc worker.cc
  remote.cc runner.cc)

nixie_embed(functions node_bootstrap ${PROJECT_SOURCE_DIR}/runtimes/bootstrap.cjs)
nixie_embed(functions python_bootstrap ${PROJECT_SOURCE_DIR}/runtimes/bootstrap.py)
