#include "queue/tags.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace nixie::queue {
namespace {

using namespace std::chrono_literals;
using aws::Code;

constexpr std::size_t max_tags = 50;

// "a=1 b=2" as a map; empty if a word has no "=" or comes twice.
StringMap settings_of(const std::vector<std::string_view>& words) {
  StringMap settings;
  for (const auto word : words) {
    const auto sides = split(word, '=');
    if (sides.size() != 2 || !settings.emplace(sides[0], sides[1]).second) return {};
  }
  return settings;
}

std::optional<Backoff> backoff_of(StringMap& settings) {
  const auto base = parse_duration(settings["base"]);
  const auto cap = parse_duration(settings["cap"]);
  if (!base || !cap || *base <= 0ms || *cap < *base || *cap > 14 * 24h) return std::nullopt;
  return Backoff{*base, *cap};
}

struct PolicyTag {
  std::string_view key;
  std::string_view form;
  bool needs_redrive_policy;
  bool (*parse)(const std::vector<std::string_view>& words, TagPolicies& policies);
};

constexpr std::array policy_tags{
    PolicyTag{"nixie:retry", "'base=1s cap=5m', with 0 < base <= cap <= 14d, in ms, s, m, h or d", false,
              [](const std::vector<std::string_view>& words, TagPolicies& policies) {
                StringMap settings = settings_of(words);
                policies.retry = backoff_of(settings);
                return policies.retry && settings.size() == 2;
              }},
    PolicyTag{"nixie:replay",
              "'base=30s cap=15m attempts=3', with 0 < base <= cap <= 14d, in ms, s, m, h or d, and 1 to 1000 attempts",
              false,
              [](const std::vector<std::string_view>& words, TagPolicies& policies) {
                StringMap settings = settings_of(words);
                const auto backoff = backoff_of(settings);
                const auto attempts = parse_integer(settings["attempts"]).value_or(0);
                if (!backoff || attempts < 1 || attempts > 1000 || settings.size() != 3) return false;
                policies.replay = ReplayPolicy{*backoff, static_cast<std::uint32_t>(attempts)};
                return true;
              }},
    PolicyTag{"nixie:on-expiry", "'dead-letter'", true,
              [](const std::vector<std::string_view>& words, TagPolicies& policies) {
                policies.dead_letter_on_expiry = words.size() == 1 && words.front() == "dead-letter";
                return policies.dead_letter_on_expiry;
              }},
    PolicyTag{"nixie:max-length", "a whole number from 1, such as '10000'", true,
              [](const std::vector<std::string_view>& words, TagPolicies& policies) {
                const auto length = words.size() == 1 ? parse_integer(words.front()).value_or(0) : 0;
                policies.max_length = length;
                return length > 0;
              }},
};

aws::Result<> apply_policy_tag(std::string_view key, std::string_view value, bool newly_set, QueueConfig& config) {
  const auto* tag = std::ranges::find(policy_tags, key, &PolicyTag::key);
  if (tag == policy_tags.end()) {
    return aws::error(Code::invalid_parameter_value,
                      "Unknown tag {}. The nixie: tags are nixie:retry ('base=1s cap=5m'), nixie:replay ('base=30s "
                      "cap=15m attempts=3'), nixie:on-expiry ('dead-letter') and nixie:max-length ('10000').",
                      aws::excerpt(key));
  }
  std::string text = to_lower(value);
  std::ranges::replace_if(text, [](char c) { return c == '\t' || c == '\r' || c == '\n'; }, ' ');
  auto words = split(text, ' ');
  std::erase(words, "");
  if (!tag->parse(words, config.policies)) {
    return aws::error(Code::invalid_parameter_value, "Value '{}' for tag {} is invalid. The form is {}.",
                      aws::excerpt(value), key, tag->form);
  }
  if (newly_set && tag->needs_redrive_policy && !config.redrive) {
    return aws::error(Code::invalid_parameter_value,
                      "The tag {} moves messages to the dead-letter queue. Set the queue's RedrivePolicy first.", key);
  }
  return {};
}

}  // namespace

aws::Result<StringMap> with_plain_tags(StringMap tags, const StringMap& set, const std::vector<std::string>& removed) {
  for (const auto& key : removed) tags.erase(key);
  for (const auto& [key, value] : set) {
    if (key.empty() || count_characters(key) > 128 || count_characters(value) > 256 || !aws::is_message_text(key) ||
        !aws::is_message_text(value)) {
      return aws::invalid_value("Tags", key, "A tag's key is 1 to 128 characters of text, and its value at most 256.");
    }
    tags[key] = value;
  }
  if (tags.size() > max_tags)
    return aws::error(Code::invalid_parameter_value, "Too many tags. The limit is {}.", max_tags);
  return tags;
}

aws::Result<QueueConfig> with_tags(QueueConfig config, const StringMap& set, const std::vector<std::string>& removed) {
  auto tags = with_plain_tags(std::move(config.tags), set, removed);
  NIXIE_TRY(tags);
  config.tags = std::move(*tags);
  config.policies = {};
  for (const auto& [key, value] : config.tags) {
    const std::string_view trimmed = std::string_view(key).substr(std::min(key.find_first_not_of(' '), key.size()));
    if (equal_ignoring_case(trimmed.substr(0, 6), "nixie:")) {
      NIXIE_TRY(apply_policy_tag(key, value, set.contains(key), config));
    }
  }
  return config;
}

}  // namespace nixie::queue
