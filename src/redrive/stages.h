#pragma once

#include <functional>
#include <memory>
#include <string>

#include "redrive/jq/expression.h"
#include "redrive/stage.h"
#include "redrive/target.h"

// The steps that choose, change and address letters, in the order in which a job has them.
namespace nixie::redrive {

// Notes what each letter says of its origin.
[[nodiscard]] Stage recorded_origin_stage(bool fifo);

// Infers the origin of those that say nothing, and keeps those of other sources if the target names one.
[[nodiscard]] Stage source_stage(const Target& target, bool from_file);

// Keeps the letters that contain `text` in their body, id or attributes.
[[nodiscard]] Stage skip_stage(std::string text, std::function<Fallible<>(const Letter&)> on_skipped);

[[nodiscard]] Stage where_stage(std::shared_ptr<Expression> where);
[[nodiscard]] Stage edit_stage(std::shared_ptr<Expression> edit);

struct Route {
  const Target* target = nullptr;  // may be null if there is a `to`
  std::string to;                  // an ARN; empty for each letter's origin
  bool from_file = false;
  bool moves = false;  // Nixie delivers, and not we
};

[[nodiscard]] Stage route_stage(Route how);

}  // namespace nixie::redrive
