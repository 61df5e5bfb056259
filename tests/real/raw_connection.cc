#include "tests/real/raw_connection.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include "nodes/host/names.h"
#include "nodes/host/wire.h"

namespace tabletop::test {

RawConnection::RawConnection(Address to, uint32_t from_host) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
  TT_CHECK(host::IsLoopback(to));
  const sockaddr_in source{AF_INET, 0, {htonl(from_host)}};
  const sockaddr_in target{AF_INET, htons(PortOf(to)), {htonl(HostOf(to))}};
  const timeval patience{.tv_sec = 30};
  TT_CHECK(setsockopt(socket(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0);
  TT_CHECK(bind(socket(), reinterpret_cast<const sockaddr*>(&source), sizeof source) == 0);
  TT_CHECK(connect(socket(), reinterpret_cast<const sockaddr*>(&target), sizeof target) == 0);
}

std::string RawConnection::Greeting() const { return host::EncodeGreeting({.address = host::ToolAddress(socket())}); }

void RawConnection::Greet() const {
  EXPECT_TRUE(Write(Greeting()));
  EXPECT_EQ(Read(Greeting().size()).size(), Greeting().size());
}

bool RawConnection::Write(std::string_view bytes) const {
  return send(socket(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

std::string RawConnection::Read(size_t length) const {
  std::string bytes(length, '\0');
  const ssize_t count = recv(socket(), bytes.data(), length, MSG_WAITALL);
  EXPECT_TRUE(count >= 0 || errno == ECONNRESET) << "nothing came";
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

bool RawConnection::IsEchoed() const {
  const std::string ping = OnTheWire("ping");
  return Write(ping) && Read(ping.size()) == ping;
}

std::string OnTheWire(std::string_view message) {
  std::string stream;
  host::AppendMessage(stream, message);
  return stream;
}

}  // namespace tabletop::test
