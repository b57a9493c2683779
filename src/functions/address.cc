#include "functions/address.h"

#include "aws/arn.h"
#include "base/text.h"

namespace nixie::functions {

std::optional<Address> Address::from_arn(std::string_view arn) {
  const auto parts = arn.size() <= 512 ? aws::Arn::parse(arn) : std::nullopt;
  if (!parts || parts->service != "lambda") return std::nullopt;
  const auto path = split(parts->resource, ':');
  if (path.size() < 2 || path.size() > 3 || path[0] != "function") return std::nullopt;
  const std::string_view name = path[1];
  if (name.empty() || name.size() > 64 || !is_alphanumeric_or(name, "-_")) return std::nullopt;
  if (path.size() == 3 && !is_qualifier(path[2])) return std::nullopt;
  if (!is_alphanumeric_or(parts->region, "-_") || !is_alphanumeric_or(parts->account, "")) return std::nullopt;
  auto function =
      queue::QueueName::of_resource(fmt::format("{}function:{}", arn_prefix(parts->region, parts->account), name));
  return Address{std::move(*function), std::string(path.size() == 3 ? path[2] : "")};
}

aws::Result<Address> Address::parse(std::string_view text, std::string_view region, std::string_view account) {
  constexpr std::string_view partial = ":function:";
  std::string arn(text);
  if (!text.starts_with("arn:")) {
    const std::size_t at = text.find(partial);
    arn = at == std::string_view::npos ? fmt::format("{}function:{}", arn_prefix(region, account), text)
                                       : arn_prefix(region, text.substr(0, at)).append(text.substr(at + 1));
  }
  auto address = from_arn(arn);
  if (address) return std::move(*address);
  return aws::invalid_value("FunctionName", text,
                            "Give an ARN, or a name of 1 to 64 letters, digits, hyphens and underscores.");
}

std::string Address::arn() const {
  return qualifier.empty() ? function.arn() : fmt::format("{}:{}", function.arn(), qualifier);
}

std::unexpected<aws::Error> Address::not_found() const {
  return aws::error(aws::Code::resource_not_found, "Function not found: {}", arn());
}

std::string_view short_name(const queue::QueueName& function) {
  return function.name().substr(function.name().find(':') + 1);
}

bool is_qualifier(std::string_view text) {
  return text == latest_version || (!text.empty() && text.size() <= 128 && is_alphanumeric_or(text, "-_"));
}

std::string arn_prefix(std::string_view region, std::string_view account) {
  return aws::arn_of("lambda", region, account, "");
}

}  // namespace nixie::functions
