#pragma once

#include "store/postgres/database.h"

namespace nixie::store::postgres {

// Safe when many nodes do it at once. Fails for a newer schema, unsafe settings, or a database marked as rewound.
[[nodiscard]] Fallible<> prepare_schema(Database& database);

// Marks the database as one that has lost acknowledged commits, so that no node uses it, and ends the program.
[[noreturn]] void stop_as_rewound(Database& database, std::string_view evidence);

// The 32 bytes by which nodes know each other.
[[nodiscard]] Fallible<std::string> read_secret(Database& database);

}  // namespace nixie::store::postgres
