#pragma once

#include <netinet/in.h>

#include <string>
#include <string_view>

#include "engine/runtime/address.h"
#include "nodes/host/security/descriptor.h"

namespace tabletop::test {

// A bare TCP connection to a port of one of the test's own processes. Its calls block.
class RawConnection {
 public:
  explicit RawConnection(Address to, uint32_t from_host = INADDR_LOOPBACK);

  int socket() const { return socket_.number(); }
  // The greeting of a tool of cluster zero, which no other connection shares.
  std::string Greeting() const;
  // Exchanges greetings.
  void Greet() const;

  // Gives false if the other end has hung up.
  bool Write(std::string_view bytes) const;
  // Shorter if the other end hangs up.
  std::string Read(size_t length) const;
  // Waits for the other end to hang up, unless it sends something first.
  bool IsHungUpOn() const { return Read(1).empty(); }
  // Whether an Echo sends a message back. Greet first.
  bool IsEchoed() const;

 private:
  security::Descriptor socket_;
};

// `message`, as it crosses a connection.
std::string OnTheWire(std::string_view message);

}  // namespace tabletop::test
