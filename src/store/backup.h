#pragma once

#include <cstdint>
#include <functional>

#include "base/file.h"
#include "store/store.h"

// A backup is one stream of all a store's records, as they are stored: docs/storage.md has its layout.
namespace nixie::store {

using ByteSink = std::function<Fallible<>(std::string_view bytes)>;

// If the store fails, the stream ends with the reason.
[[nodiscard]] Fallible<> write_backup(Store& store, const ByteSink& sink);

// Visits each record once its frame has passed its check. Succeeds, with their number, only if the stream is whole.
[[nodiscard]] Fallible<std::uint64_t> read_backup(File& file, const Store::Visit& visit);

}  // namespace nixie::store
