#pragma once

#include "store/postgres/database.h"

namespace nixie::store::postgres {

// Safe when many nodes do it at once. Fails for a newer schema, unsafe settings, or a database marked as rewound.
[[nodiscard]] Fallible<> prepare_schema(Database& database);

[[nodiscard]] Fallible<> mark_rewound(Database& database, std::string_view evidence);
[[nodiscard]] std::string rewound_advice(std::string_view evidence);

// The 32 bytes by which nodes know each other.
[[nodiscard]] Fallible<std::string> read_secret(Database& database);

}  // namespace nixie::store::postgres
