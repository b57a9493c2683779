nixie_sources(api acknowledge.cc attributes.cc listings.cc move_tasks.cc permissions.cc queues.cc receive.cc received.cc
              send.cc shapes.cc tags.cc)
