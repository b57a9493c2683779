#pragma once

// Who is at the other end of a TCP connection on loopback, as Linux's sock_diag tells it.
namespace nixie::http {

// False on a kernel without sock_diag, such as gVisor's. `listener` is a listening socket.
[[nodiscard]] bool can_tell_users_apart(int listener);

// Whether this process's user, or root, holds the other end of an accepted socket.
[[nodiscard]] bool is_from_own_user(int socket);

}  // namespace nixie::http
