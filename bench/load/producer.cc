#include "producer.h"

namespace nixie::load {

Producer::Producer(const Options& options, Calls& calls, Numbers numbers)
    : options_(options), calls_(calls), numbers_(numbers), open_(options.connections) {
  const std::size_t series = options.ordered() ? options.groups : 1;
  for (std::size_t i = 0; i < series; ++i) offer(numbers.first + i * Options::run_length);
}

bool Producer::next(std::size_t connection, Call& call) {
  if (ready_.empty()) return false;
  std::uint64_t number = ready_.front();
  ready_.pop_front();
  batch_.clear();
  while (batch_.size() < options_.batch && number < numbers_.end) {
    batch_.push_back(number);
    number = options_.ordered() ? options_.next_in_group(number) : number + 1;
  }
  calls_.send(batch_, call);
  open_[connection] = {number, batch_.size()};
  started_ += batch_.size();
  if (!options_.ordered()) offer(number);
  return true;
}

void Producer::on_reply(std::size_t connection, std::string_view reply) {
  const OpenSend& send = open_[connection];
  calls_.expect_success(reply, send.entries);
  acknowledged_ += send.entries;
  if (options_.ordered()) offer(send.next);
}

void Producer::offer(std::uint64_t number) {
  if (number < numbers_.end) ready_.push_back(number);
}

}  // namespace nixie::load
