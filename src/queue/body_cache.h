#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <string>

#include "base/bytes.h"

namespace nixie::queue {

// Keeps the most recently added bodies of a shard's chunks alive, up to a number of bytes.
class BodyCache {
 public:
  // One chunk's place in the cache, which must outlive it.
  class Entry {
   public:
    Entry() = default;
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() { release(); }

    // Null once the bytes have left the cache and nothing else holds them. A batch holds what it writes until it has
    // committed, so null also means that the store has them.
    [[nodiscard]] Bytes bytes() const { return seen_.lock(); }

    // Takes the bytes out of the cache.
    void release();

   private:
    friend BodyCache;

    BodyCache* cache_ = nullptr;
    std::list<Entry*>::iterator place_;
    Bytes held_;
    std::weak_ptr<const std::string> seen_;
  };

  explicit BodyCache(std::size_t budget_bytes) : budget_bytes_(budget_bytes) {}

  void keep(Entry& entry, Bytes bytes);

 private:
  std::size_t budget_bytes_;
  std::size_t bytes_ = 0;
  std::list<Entry*> oldest_first_;
};

}  // namespace nixie::queue
