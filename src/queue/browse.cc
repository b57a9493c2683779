#include "queue/browse.h"

#include <algorithm>

#include "queue/advance.h"
#include "queue/queue.h"

namespace nixie::queue {

Outcome<BrowsePage> browse(Queue& queue, const std::optional<BrowseCursor>& from, std::size_t most,
                           const std::vector<Phase>& phases, Timestamp now) {
  Backlog& backlog = queue.backlog;
  BrowseCursor cursor = from.value_or(BrowseCursor{queue.id, 0, backlog.end()});
  if (cursor.queue != queue.id) {
    return aws::error(aws::Code::stale_selection,
                      "The listing is not of this queue, or {} was deleted and made again since it began.",
                      queue.name.name());
  }
  advance(queue, now);
  auto slots = backlog.run_from(cursor.next, cursor.end);
  NIXIE_TRY(slots);
  cursor.next = slots->empty() ? cursor.end : slots->back()->sequence + 1;
  std::erase_if(*slots, [&](const Slot* slot) { return std::ranges::count(phases, slot->phase) == 0; });
  const std::size_t matching = slots->size();
  slots->resize(std::min(matching, most));
  backlog.limit_to_step(*slots);
  if (slots->size() < matching) cursor.next = slots->back()->sequence + 1;
  const auto held = backlog.hold_bodies(*slots);
  NIXIE_TRY(held);

  BrowsePage page{.queue = queue.id, .retention = queue.config.retention, .end = cursor.end};
  page.messages.reserve(slots->size());
  for (const Slot* slot : *slots) page.messages.push_back({Backlog::snapshot(*slot), slot->attempts()});
  const auto after = backlog.run_from(cursor.next, cursor.end);
  if (!after || !after->empty()) page.rest = cursor;
  return page;
}

}  // namespace nixie::queue
