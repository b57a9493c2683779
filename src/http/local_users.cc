#include "http/local_users.h"

#include <cstring>
#include <optional>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace nixie::http {
namespace {

union SocketEnd {
  sockaddr any;
  sockaddr_in v4;
  sockaddr_in6 v6{};

  void copy_to(__be16& port, __be32* address) const {
    const bool is_v4 = any.sa_family == AF_INET;
    port = is_v4 ? v4.sin_port : v6.sin6_port;
    is_v4 ? std::memcpy(address, &v4.sin_addr, sizeof v4.sin_addr)
          : std::memcpy(address, &v6.sin6_addr, sizeof v6.sin6_addr);
  }
};

// All zeroes if the socket has no such end.
SocketEnd end_of(int socket, int (*get_name)(int, sockaddr*, socklen_t*)) {
  SocketEnd end;
  socklen_t size = sizeof end;
  get_name(socket, &end.any, &size);
  return end;
}

// The socket that is bound to `local` and connected to `remote`, or else listens there.
std::optional<inet_diag_msg> find_socket(const SocketEnd& local, const SocketEnd& remote) {
  struct {
    nlmsghdr head;
    inet_diag_req_v2 body;
  } request{{.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
            {.sdiag_family = static_cast<__u8>(local.any.sa_family),
             .sdiag_protocol = IPPROTO_TCP,
             .idiag_states = ~0U,
             .id = {.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  local.copy_to(request.body.id.idiag_sport, request.body.id.idiag_src);
  remote.copy_to(request.body.id.idiag_dport, request.body.id.idiag_dst);
  struct {
    nlmsghdr head;
    inet_diag_msg body;
  } reply{};
  // The kernel has replied by the time that `send` returns.
  const int kernel = ::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
  if (kernel < 0) return std::nullopt;
  if (send(kernel, &request, sizeof request, 0) > 0) recv(kernel, &reply, sizeof reply, 0);
  close(kernel);
  return reply.head.nlmsg_type == SOCK_DIAG_BY_FAMILY ? std::optional(reply.body) : std::nullopt;
}

}  // namespace

bool can_tell_users_apart(int listener) {
  return find_socket(end_of(listener, getsockname), {}).has_value();
}

bool is_from_own_user(int socket) {
  const auto peer = find_socket(end_of(socket, getpeername), end_of(socket, getsockname));
  // A socket that has been closed has no inode, and shows as root's.
  return peer && peer->idiag_state != TCP_LISTEN && peer->idiag_inode != 0 &&
         (peer->idiag_uid == geteuid() || peer->idiag_uid == 0);
}

}  // namespace nixie::http
