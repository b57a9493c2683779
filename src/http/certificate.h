#pragma once

#include <memory>
#include <string>

#include "base/latest.h"
#include "base/result.h"

namespace boost::asio::ssl {
class context;  // NOLINT(readability-identifier-naming): Asio's name.
}

namespace nixie::http {

// What a server proves itself with. Thread-safe.
class Certificate {
 public:
  // From PEM files. After a failure the earlier certificate stays, and open connections keep theirs in any case.
  [[nodiscard]] Fallible<> load(const std::string& chain_path, const std::string& key_path);

  [[nodiscard]] std::shared_ptr<boost::asio::ssl::context> context() const { return context_.get(); }

 private:
  Latest<boost::asio::ssl::context> context_;
};

}  // namespace nixie::http
