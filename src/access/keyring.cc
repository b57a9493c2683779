#include "access/keyring.h"

#include <algorithm>
#include <array>

#include "access/roles.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"

namespace nixie::access {
namespace {

using Keys = std::map<std::string, KeyPointer, std::less<>>;

// A function's key is derived, not stored: its id is fn:<function>:<role, escaped>. No id of the file has a colon.
constexpr std::string_view function_mark = "fn:";

Fallible<Policy> rights_of(const Yaml& entry) {
  const Yaml* role = entry.find("role");
  const Yaml* document = entry.find("policy");
  if ((role == nullptr) == (document == nullptr)) return entry.mistake("a key needs either a role or a policy");
  if (role != nullptr) {
    auto policy = policy_of_role(to_lower(role->text));
    if (!policy) return role->mistake("the roles are {}", role_names);
    return std::move(*policy);
  }
  auto policy = Policy::parse(document->text_or_json(), Policy::Owner::key);
  if (!policy) return document->mistake("{}", policy.error().message);
  return policy;
}

// No message quotes the file: a slip could have put a secret anywhere in it.
Fallible<> add_key(const Yaml& entry, std::string_view account, Keys& keys) {
  static constexpr auto names = std::to_array<std::string_view>({"id", "secret", "role", "policy"});
  NIXIE_TRY(entry.expect_map("a key", names));
  const Yaml* id = entry.find("id");
  const Yaml* secret = entry.find("secret");
  if (id == nullptr || id->text.empty() || id->text.size() > 128 || !is_alphanumeric_or(id->text, "-_.@"))
    return entry.mistake("a key needs an id of 1 to 128 letters, digits and -_.@");
  if (secret == nullptr || secret->text.empty() || secret->text.size() > 1024)
    return entry.mistake("a key needs a secret of 1 to 1,024 bytes. Quote one that starts with a sign");
  if (secret->text.find_first_of("\r\n") != std::string::npos) return secret->mistake("a secret has no line break");
  auto policy = rights_of(entry);
  NIXIE_TRY(policy);
  auto key = std::make_shared<const Key>(
      Key{id->text, secret->text, fmt::format("arn:aws:iam::{}:user/{}", account, id->text), std::move(*policy)});
  if (!keys.emplace(id->text, std::move(key)).second) return id->mistake("an earlier key has this id");
  return {};
}

Fallible<Keys> parse_keys(const std::string& text, std::string_view account) {
  auto documents = parse_yaml(text);
  NIXIE_TRY(documents);
  Keys keys;
  for (const Yaml& document : *documents) {
    if (document.kind != Yaml::Kind::list) return document.mistake("expected a list of keys, each starting \"- id:\"");
    for (const Yaml& entry : document.children) NIXIE_TRY(add_key(entry, account, keys));
  }
  if (keys.empty()) return failure("line 1: there are no keys, so no request could be served");
  return keys;
}

}  // namespace

Fallible<std::size_t> Keyring::load(const std::string& path) {
  auto text = read_text_file(path);
  NIXIE_TRY(text);
  auto keys = parse_keys(*text, account_);
  if (!keys) return failure("{}, {}", path, keys.error().message);
  const std::lock_guard lock(mutex_);
  keys_.swap(*keys);
  return keys_.size();
}

KeyPointer Keyring::find(std::string_view id) const {
  if (id.starts_with(function_mark)) return function_key(id);
  const std::shared_lock lock(mutex_);
  const auto found = keys_.find(id);
  return found == keys_.end() ? nullptr : found->second;
}

KeyPointer Keyring::issue(std::string_view function_name, std::string_view role_arn) const {
  // Only one spelling gives rights, since leave to pass a role is judged by its ARN as it is written.
  const std::string start = fmt::format("arn:aws:iam::{}:role/", account_);
  const std::string_view role = role_arn.starts_with(start) ? role_arn.substr(start.size()) : "";
  return function_key(fmt::format("{}{}:{}", function_mark, function_name, percent_encode(role)));
}

KeyPointer Keyring::function_key(std::string_view id) const {
  const std::string role = percent_decode(id.substr(id.rfind(':') + 1), Plus::literal).value_or("");
  Key key{std::string(id),
          to_hex(hmac_sha256(function_seed_, id).view()),
          fmt::format("arn:aws:iam::{}:role/{}", account_, role),
          {},
          true};
  if (auto policy = policy_of_role(role)) {
    key.policy = std::move(*policy);
  } else if (const KeyPointer model = role.contains(':') ? nullptr : find(role)) {
    key.policy = model->policy;
  }
  return std::make_shared<const Key>(std::move(key));
}

}  // namespace nixie::access
