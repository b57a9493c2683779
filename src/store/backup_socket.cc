#include "store/backup_socket.h"

#include <cstring>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/log.h"
#include "store/backup.h"

namespace nixie::store {
namespace {

constexpr std::string_view socket_name = "backup.socket";
constexpr timeval reader_patience{.tv_sec = 60};

// Through the folder's descriptor, since an address holds only about a hundred bytes.
Fallible<File> make_socket(const std::string& folder, int (*attach)(int, const sockaddr*, socklen_t)) {
  auto parent = File::open(folder, O_PATH | O_DIRECTORY);
  NIXIE_TRY(parent);
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "/proc/self/fd/{}/{}", parent->descriptor(),
                   socket_name);
  File file(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "the server's backup");
  if (attach(file.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return failure("cannot use {}/{}: {}", folder, socket_name, std::strerror(errno));
  return file;
}

void send_backups(int listener, Store& store, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    File client(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC), "the reader of a backup");
    if (client.descriptor() < 0) {
      if (!stop.stop_requested()) sleep(1);
      continue;
    }
    setsockopt(client.descriptor(), SOL_SOCKET, SO_SNDTIMEO, &reader_patience, sizeof reader_patience);
    const std::stop_callback hang_up(stop, [&] { shutdown(client.descriptor(), SHUT_RDWR); });
    const auto sent = write_backup(store, [&](std::string_view bytes) { return client.write(bytes); });
    if (!sent) log_error("a backup failed: " + sent.error().message);
  }
}

}  // namespace

Fallible<std::unique_ptr<BackupSocket>> BackupSocket::listen(const std::string& folder, Store& store) {
  const std::string path = fmt::format("{}/{}", folder, socket_name);
  unlink(path.c_str());
  auto listener = make_socket(folder, bind);
  NIXIE_TRY(listener);
  ::listen(listener->descriptor(), 4);
  return std::make_unique<BackupSocket>(std::move(*listener), path, store);
}

Fallible<File> BackupSocket::connect(const std::string& folder) {
  return make_socket(folder, ::connect);
}

BackupSocket::BackupSocket(File listener, std::string path, Store& store)
    : listener_(std::move(listener)),
      path_(std::move(path)),
      thread_([this, &store](const std::stop_token& stop) { send_backups(listener_.descriptor(), store, stop); }) {}

BackupSocket::~BackupSocket() {
  thread_.request_stop();
  shutdown(listener_.descriptor(), SHUT_RDWR);
  unlink(path_.c_str());
}

}  // namespace nixie::store
