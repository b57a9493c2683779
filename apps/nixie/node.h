#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/front/front.h"
#include "api/metrics/telemetry.h"
#include "delivery/postroom.h"
#include "functions/workers/runner.h"
#include "http/event_loop.h"
#include "http/server.h"
#include "options.h"
#include "shard_host.h"
#include "storage/storage.h"
#include "store/backup_socket.h"

namespace nixie {

// A running server: its threads, store, shards and listener.
class Node {
 public:
  // Returns once requests are served. The options must outlive the node.
  [[nodiscard]] static Fallible<std::unique_ptr<Node>> start(const Options& options);

  explicit Node(const Options& options);
  ~Node();

  // Reads the key file and the certificate again, and logs what came of it.
  void reload();

  // Answers the requests in hand, long polls included.
  void drain();

  [[nodiscard]] std::string url() const;
  [[nodiscard]] const std::string& data_place() const { return storage_.place(); }

 private:
  [[nodiscard]] Fallible<> read_secrets();
  [[nodiscard]] Fallible<> open_store();
  [[nodiscard]] Fallible<> bind();
  [[nodiscard]] Fallible<> make_shards();
  [[nodiscard]] Fallible<> make_front();
  void serve();

  const Options& options_;
  api::Site site_ = options_.site;
  access::Keyring keys_{api::account_id};
  http::Certificate certificate_;

  std::vector<std::unique_ptr<http::EventLoop>> loops_;
  http::EventLoop background_{"nixie-scans", http::EventLoop::Priority::background};

  std::atomic<bool> ready_ = false;
  api::Telemetry telemetry_;
  storage::Storage storage_;
  std::unique_ptr<store::BackupSocket> backups_;
  std::unique_ptr<ShardHost> host_;
  std::unique_ptr<delivery::Postroom> postroom_;
  std::unique_ptr<functions::Runner> functions_;
  std::unique_ptr<api::Front> front_;
  std::unique_ptr<http::Server> server_;
  std::unique_ptr<http::Server> workers_server_;  // in plain HTTP on loopback, where `server_` is not
};

}  // namespace nixie
