#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/front.h"
#include "api/metrics/telemetry.h"
#include "delivery/postroom.h"
#include "functions/runner.h"
#include "http/event_loop.h"
#include "http/server.h"
#include "options.h"
#include "shard/shard.h"
#include "store/store.h"

namespace nixie {

// A running server: its threads, store, shard and listener.
class Node {
 public:
  // Returns once the data is loaded. Clients are not answered before `serve`.
  [[nodiscard]] static Fallible<std::unique_ptr<Node>> start(const Options& options);

  Node();
  ~Node();

  void serve();

  // Answers the requests in hand, long polls included.
  void drain();

  [[nodiscard]] std::string url() const { return "http://" + server_->address().text(); }
  [[nodiscard]] const std::string& data_folder() const { return data_folder_; }  // empty if there is none

 private:
  [[nodiscard]] Fallible<> open_store(const Options& options);
  [[nodiscard]] Fallible<> load_shard(const Options& options, const std::string& base_url);
  [[nodiscard]] Fallible<> start_workers(const Options& options);

  std::vector<std::unique_ptr<http::EventLoop>> loops_;  // the first is also the shard's
  http::EventLoop writer_{"nixie-writer"};
  http::EventLoop reader_{"nixie-reader"};
  http::EventLoop background_{"nixie-scans", http::EventLoop::Priority::background};

  api::Telemetry telemetry_;
  std::string data_folder_;
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<Timer> timer_;
  std::vector<std::unique_ptr<shard::Shard>> shards_;
  std::unique_ptr<delivery::Postroom> postroom_;
  std::unique_ptr<functions::Runner> functions_;
  std::unique_ptr<api::Front> front_;
  std::unique_ptr<http::Server> server_;
};

}  // namespace nixie
