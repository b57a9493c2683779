#include <algorithm>

#include "client/nixie.h"
#include "redrive/sources/sources.h"

namespace nixie::redrive {
namespace {

constexpr std::size_t min_page = 200;

class NixieSource final : public Source {
 public:
  NixieSource(client::Sqs& sqs, const client::QueueInfo& queue, client::ListFilter filter)
      : Source({.removes = true}), sqs_(sqs), queue_(queue.arn), filter_(std::move(filter)) {
    if (filter_.source_arn.empty()) report.expected = queue.depth.total();
  }

  void read(std::size_t room) override {
    if (room == 0 || listing_ || report.exhausted) return;
    listing_ = true;
    const std::size_t count = std::clamp(room, min_page, client::max_nixie_entries);
    client::list_messages(sqs_, queue_, filter_, token_, count, [this](client::Called<client::Page> page) {
      listing_ = false;
      if (!page) return report.fail(page.error());
      for (client::Message& message : page->messages) {
        std::string key = message.id;
        report.arrived.push_back({.message = std::move(message), .key = std::move(key)});
      }
      report.skipped += page->skipped;
      token_ = std::move(page->next_token);
      report.exhausted = token_.empty();
    });
    // The server can make this page while we work on the last.
    sqs_.connection().flush();
  }

  void remove(const Letter& letter, const std::string& /*new_id*/) override {
    waiting_.push_back({letter.key, letter.message.handle});
    ++removing_;
  }

  void tend() override {
    while (!waiting_.empty()) {
      std::vector<std::string> keys;
      std::vector<std::string> refs;
      for (; !waiting_.empty() && keys.size() < client::max_nixie_entries; waiting_.pop_back()) {
        keys.push_back(std::move(waiting_.back().key));
        refs.push_back(std::move(waiting_.back().ref));
      }
      client::discard_messages(sqs_, queue_, refs, [this, keys](client::Called<client::BatchResult> results) {
        removing_ -= keys.size();
        if (!results) return report.fail(results.error());
        for (std::size_t i = 0; i < keys.size(); ++i) {
          const std::string& code = (*results)[i].code;
          if (code.empty() || code == client::stale_selection) report.removed.push_back(keys[i]);
        }
      });
    }
  }

  [[nodiscard]] std::size_t removing() const override { return removing_; }
  bool close() override { return !listing_ && removing_ == 0; }

 private:
  struct Removal {
    std::string key;
    std::string ref;
  };

  client::Sqs& sqs_;
  client::QueueArn queue_;
  client::ListFilter filter_;
  std::string token_;
  std::vector<Removal> waiting_;
  std::size_t removing_ = 0;
  bool listing_ = false;
};

}  // namespace

std::unique_ptr<Source> nixie_source(client::Sqs& sqs, const client::QueueInfo& queue, client::ListFilter filter) {
  return std::make_unique<NixieSource>(sqs, queue, std::move(filter));
}

}  // namespace nixie::redrive
