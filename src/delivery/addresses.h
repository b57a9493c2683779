#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

struct sockaddr;

// Where letters may go. Nothing here looks up a name or connects.
namespace nixie::delivery {

// False for link-local addresses in any form, and for the other address of AWS's metadata service: a request there can
// reach the machine's credentials.
[[nodiscard]] bool is_open_to_webhooks(const sockaddr& address);

// A host that is a name can only be judged when it is connected to.
[[nodiscard]] Fallible<> check_webhook_url(const std::string& url, std::string_view scheme);

// A bare address in ASCII, with nothing that SMTP or a header would have to quote.
[[nodiscard]] bool is_mail_address(std::string_view text);

struct MailServer {
  std::string url;
  bool encrypted = true;

  // smtp:// insists on STARTTLS, unless its host is this machine or it ends in ?tls=off.
  [[nodiscard]] static Fallible<MailServer> parse(std::string url);
};

}  // namespace nixie::delivery
