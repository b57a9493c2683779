#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "redrive/expression.h"
#include "redrive/pipeline.h"
#include "redrive/target.h"

// The steps that choose, change and address letters, in the order in which a job has them.
namespace nixie::redrive {

// Finds each letter's origin, and keeps those of other sources if the target names one. `target` may be null.
[[nodiscard]] Stage origin_stage(const Target* target, bool from_file);

// Keeps the letters that contain `text` in their body, id or attributes.
[[nodiscard]] Stage skip_stage(std::string text, std::function<Fallible<>(const Letter&)> on_skipped);

[[nodiscard]] Stage where_stage(std::shared_ptr<Expression> where);
[[nodiscard]] Stage edit_stage(std::shared_ptr<Expression> edit);

// Addresses each letter to `to`, or else to its origin.
[[nodiscard]] Stage route_stage(const Target* target, const std::optional<client::QueueArn>& to, bool from_file);

}  // namespace nixie::redrive
