#include "api/front/authenticate.h"

#include "access/signature.h"

namespace nixie::api {

aws::Result<access::KeyPointer> authenticate(const http::Request& request, const access::Keyring& keys,
                                             bool use_password) {
  const std::string_view authorization = request.header("authorization").value_or("");
  if (use_password && authorization.starts_with("Basic ")) return access::verify_password(authorization, keys);
  const auto header = [&](std::string_view name) { return request.joined_header(name); };
  return access::verify_signature({request.method, request.path(), request.query(), request.body, header}, keys,
                                  wall_time());
}

}  // namespace nixie::api
