#include "queue/body_cache.h"

namespace nixie::queue {

void BodyCache::Entry::release() {
  if (!held_) return;
  cache_->bytes_ -= held_->capacity();
  cache_->oldest_first_.erase(place_);
  held_.reset();
}

void BodyCache::keep(Entry& entry, Bytes bytes) {
  entry.release();
  bytes_ += bytes->capacity();
  entry.cache_ = this;
  entry.place_ = oldest_first_.insert(oldest_first_.end(), &entry);
  entry.seen_ = bytes;
  entry.held_ = std::move(bytes);
  while (bytes_ > budget_bytes_) oldest_first_.front()->release();
}

}  // namespace nixie::queue
