#pragma once

#include <memory>
#include <string>

#include "store/postgres/database.h"
#include "store/store.h"

namespace nixie::store::postgres {

// It acquires only shards that are leased to `node`, or to nobody.
[[nodiscard]] std::unique_ptr<Store> make_store(std::shared_ptr<Database> database, std::string node);

}  // namespace nixie::store::postgres
