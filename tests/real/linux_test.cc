// What only the real Env does.
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <optional>

#include "nodes/host/transport.h"
#include "tests/real/world.h"
#include "tests/support/assertions.h"

namespace tabletop::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// Whether a message comes back from an Echo, given many tries.
Task<bool> Echoes(Env& env, Address peer) {
  Flag answered(env);
  env.SetReceiver([&](Address /*from*/, std::string /*message*/) { answered.Raise(); });
  for (int tries = 0; tries < 500 && !answered.raised(); ++tries) {
    env.Send(peer, "ping");
    co_await answered.Raised(env.Now() + 50ms);
  }
  env.SetReceiver(nullptr);
  co_return answered.raised();
}

// A bare TCP connection to one of the test's processes.
class RawConnection {
 public:
  explicit RawConnection(const RealProcess& process) {
    const sockaddr_in to{AF_INET, htons(PortOf(process.address())), {htonl(INADDR_LOOPBACK)}};
    const timeval patience{.tv_sec = 30};
    TT_CHECK(setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0);
    TT_CHECK(connect(socket_, reinterpret_cast<const sockaddr*>(&to), sizeof to) == 0);
  }
  ~RawConnection() { close(socket_); }

  // Introduces itself by the address of its own end.
  std::string Greeting() const {
    sockaddr_in self{};
    socklen_t size = sizeof self;
    TT_CHECK(getsockname(socket_, reinterpret_cast<sockaddr*>(&self), &size) == 0);
    std::string greeting = "TTP1";
    AppendFixed(greeting, MakeAddress(INADDR_LOOPBACK, ntohs(self.sin_port)).value);
    return greeting;
  }

  void Write(std::string_view bytes) const {
    EXPECT_EQ(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL), bytes.size());
  }

  // Shorter if the other end hangs up.
  std::string Read(size_t length) const {
    std::string bytes(length, '\0');
    const ssize_t count = recv(socket_, bytes.data(), length, MSG_WAITALL);
    EXPECT_GE(count, 0);
    return bytes.substr(0, count);
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

struct Greeted {
  static constexpr std::string_view kName = "test.greeted";
  std::string whom;
  TT_FIELDS(whom);
};

TEST(Linux, SigtermRaisesStopRequested) {
  EXPECT_OK(RealProcess().Run([](Env& env) -> Task<> {
    EXPECT_FALSE(env.stop_requested().raised());
    EXPECT_EQ(std::raise(SIGTERM), 0);
    EXPECT_TRUE(co_await env.stop_requested().Raised(env.Now() + 30s));
  }));
}

TEST(Linux, EventIsLoggedOnOneLineWithTheTimeAndTheNode) {
  RealProcess process;
  EXPECT_OK(process.Run([](Env& env) -> Task<> { co_return env.Emit(Greeted{"{all}\n"}); }));
  EXPECT_THAT(process.ReadLog(), ContainsRegex("^20[0-9-]{8}T[0-9:.]{15}Z node-7 test.greeted "));
  EXPECT_THAT(process.ReadLog(), testing::EndsWith(R"({"whom":"{all}\u000a"})"
                                                   "\n"));
}

TEST(Linux, LocalhostResolvesAndMalformedNamesAreExplained) {
  EXPECT_OK(RealProcess().Run([](Env& env) -> Task<> {
    EXPECT_EQ((co_await env.Resolve("localhost:7000")).value(), MakeAddress(INADDR_LOOPBACK, 7000));
    for (const char* name : {"localhost", "localhost:", "localhost:65536", "localhost:-1", ":7000"}) {
      EXPECT_CODE(kInvalidArgument, co_await env.Resolve(name)) << name;
    }
  }));
}

TEST(Linux, DirectoryOrPortThatIsTakenOrMissingIsExplained) {
  const RealProcess first;
  const ScratchDirectory free;
  const auto error = [](const host::Options& options) { return host::Process::Create(options).status().ToString(); };
  EXPECT_THAT(error({.directory = first.directory()}), HasSubstr("another process is using"));
  EXPECT_THAT(error({.directory = free.path() + "/absent"}), HasSubstr("No such file or directory"));
  EXPECT_THAT(error({.listen = first.name(), .directory = free.path()}), HasSubstr("cannot listen on " + first.name()));
  EXPECT_THAT(error({.directory = free.path(), .log_file = free.path()}), HasSubstr("cannot open the log"));
}

TEST(Linux, FileNamesStayInsideTheDirectory) {
  RealProcess process;
  std::filesystem::create_directory(process.directory() + "/inner");
  EXPECT_OK(process.Run([](Env& env) -> Task<> {
    EXPECT_OK(co_await env.disk().Create("a"));
    for (const std::string& name : {std::string(), std::string("."), std::string("inner/b"), std::string("a\0b", 3)}) {
      EXPECT_CODE(kInvalidArgument, co_await env.disk().Create(name));
      EXPECT_CODE(kInvalidArgument, co_await env.disk().Open(name));
      EXPECT_CODE(kInvalidArgument, co_await env.disk().Rename("a", name));
      EXPECT_CODE(kInvalidArgument, co_await env.disk().Remove(name));
    }
    EXPECT_THAT((co_await env.disk().List()).value(), testing::ElementsAre("a"));
  }));
}

TEST(Linux, PeerThatRestartsIsReachedAgain) {
  std::optional<RealProcess> peer(std::in_place);
  peer->Start(Echo);
  EXPECT_OK(RealProcess().Run([&](Env& env) -> Task<> {
    EXPECT_TRUE(co_await Echoes(env, peer->address()));
    peer.emplace(peer->name());
    peer->Start(Echo);
    EXPECT_TRUE(co_await Echoes(env, peer->address()));
  }));
}

TEST(Linux, QueueForAPeerThatDoesNotReadIsBounded) {
  const RealProcess deaf;
  RealProcess process;
  EXPECT_OK(process.Run([&](Env& env) -> Task<> {
    const std::string message(kMiB, 'x');
    for (ByteCount sent = 0; sent < host::kMaxBacklog; sent += kMiB) env.Send(deaf.address(), message);
    EXPECT_EQ(process.ReadLog(), "");
    env.Send(deaf.address(), message);
    EXPECT_THAT(process.ReadLog(), HasSubstr("host.message-dropped"));
    co_return;
  }));
}

TEST(Linux, MessageThatArrivesAByteAtATimeIsPutTogether) {
  RealProcess echo;
  echo.Start(Echo);
  const RawConnection connection(echo);
  const std::string frame("\2\0\0\0hi", 6);
  for (const char byte : connection.Greeting() + frame) {
    connection.Write({&byte, 1});
    std::this_thread::sleep_for(1ms);
  }
  EXPECT_EQ(connection.Read(frame.size()), frame);
}

TEST(Linux, CallerThatBreaksTheProtocolIsHungUpOnAndOthersAreStillServed) {
  RealProcess echo;
  echo.Start(Echo);
  const RawConnection browser(echo);
  browser.Write("GET / HTTP/1.1\r\n\r\n");
  EXPECT_EQ(browser.Read(1), "");
  const RawConnection boaster(echo);
  boaster.Write(boaster.Greeting() + "\xff\xff\xff\xff");
  EXPECT_EQ(boaster.Read(1), "");

  EXPECT_OK(RealProcess().Run([&](Env& env) -> Task<> { EXPECT_TRUE(co_await Echoes(env, echo.address())); }));
  EXPECT_THAT(echo.ReadLog(), HasSubstr("does not speak"));
  EXPECT_THAT(echo.ReadLog(), HasSubstr("too long"));
}

}  // namespace
}  // namespace tabletop::test
