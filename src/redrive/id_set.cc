#include "redrive/id_set.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "base/digest.h"

namespace nixie::redrive {
namespace {

using Fingerprint = std::pair<std::uint64_t, std::uint64_t>;

Fingerprint fingerprint_of(std::string_view id) {
  return {hash64(id, 1), hash64(id, 2)};
}

}  // namespace

struct IdSet::State {
  std::size_t capacity;
  boost::unordered_flat_set<Fingerprint> newer;
  boost::unordered_flat_set<Fingerprint> older;
};

IdSet::IdSet(std::size_t capacity) : state_(std::make_unique<State>(capacity)) {}
IdSet::IdSet(IdSet&&) noexcept = default;
IdSet& IdSet::operator=(IdSet&&) noexcept = default;
IdSet::~IdSet() = default;

void IdSet::insert(std::string_view id) {
  if (state_->newer.size() >= state_->capacity) {
    state_->older.swap(state_->newer);
    state_->newer.clear();
  }
  state_->newer.insert(fingerprint_of(id));
}

bool IdSet::contains(std::string_view id) const {
  const Fingerprint fingerprint = fingerprint_of(id);
  return state_->newer.contains(fingerprint) || state_->older.contains(fingerprint);
}

}  // namespace nixie::redrive
