// Peers that restart, vanish or misbehave.
#include <gmock/gmock.h>
#include <linux/filter.h>
#include <sys/socket.h>

#include <filesystem>
#include <optional>

#include "nodes/host/names.h"
#include "tests/real/raw_connection.h"
#include "tests/real/world.h"
#include "tests/support/assertions.h"

namespace tabletop::test {
namespace {

using testing::HasSubstr;

constexpr uint32_t kOtherLoopback = INADDR_LOOPBACK + 1;

// The first half of a message of that size.
std::string HalfOf(ByteCount size) { return OnTheWire(std::string(size, 'x')).substr(0, size / 2); }

// Makes this program's own sockets at either end of `address` drop every packet without a word, or stop doing so.
void SetPartitioned(Address address, bool partitioned) {
  sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
  const sock_fprog filter{1, &drop};
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int socket = std::stoi(entry.path().filename());
    for (const auto get_name : {getsockname, getpeername}) {
      sockaddr_in name{};
      socklen_t size = sizeof name;
      if (get_name(socket, reinterpret_cast<sockaddr*>(&name), &size) != 0 || name.sin_family != AF_INET) continue;
      if (MakeAddress(ntohl(name.sin_addr.s_addr), ntohs(name.sin_port)) != address) continue;
      setsockopt(socket, SOL_SOCKET, partitioned ? SO_ATTACH_FILTER : SO_DETACH_FILTER, &filter, sizeof filter);
    }
  }
}

TEST(Transport, PeerThatRestartsIsReachedAgain) {
  std::optional<RealProcess> peer(std::in_place);
  peer->Start(Echo);
  EXPECT_OK(RealProcess().Run([&](Env& env) -> Task<> {
    EXPECT_TRUE(co_await Echoes(env, peer->address()));
    peer.emplace(host::Options{.listen = peer->name()});
    peer->Start(Echo);
    EXPECT_TRUE(co_await Echoes(env, peer->address()));
  }));
}

TEST(Transport, PeerThatIsDownIsLoggedOnceHoweverOftenItIsCalled) {
  const Address gone = RealProcess({.listen = "127.0.0.2:0"}).address();
  RealProcess process;
  EXPECT_OK(process.Run([&](Env& env) -> Task<> {
    for (int round = 0; round < 3; ++round) EXPECT_FALSE(co_await Echoes(env, gone, 100ms));
  }));
  EXPECT_THAT(process.ReadLog(), testing::MatchesRegex("[^\n]*host.peer-unreachable[^\n]*Connection refused[^\n]*\n"));
}

TEST(LargeTransport, PartitionIsNoticedByBusyAndIdleEndsAndHeals) {
  const host::Options options{.listen = "127.0.0.2:0", .limits = {.silence = 1s}};
  RealProcess peer(options);
  peer.Start(Echo);
  RealProcess process(options);
  EXPECT_OK(process.Run([&](Env& env) -> Task<> {
    EXPECT_TRUE(co_await Echoes(env, peer.address()));
    SetPartitioned(peer.address(), true);
    while (process.ReadLog().find("host.peer-unreachable") == std::string::npos)
      co_await Echoes(env, peer.address(), 50ms);
    EXPECT_THAT(process.ReadLog(), testing::ContainsRegex("host.connection-lost.*timed out"));
    EXPECT_TRUE(peer.Logs("timed out"));
    SetPartitioned(peer.address(), false);
    EXPECT_TRUE(co_await Echoes(env, peer.address(), 5s));
  }));
}

TEST(Transport, ToolWithNoPortAndNoDiskIsAnswered) {
  RealProcess echo;
  echo.Start(Echo);
  const auto tool = host::Process::Create({.listen = ""}).value();
  EXPECT_FALSE(host::IsDialable(tool->address()));
  EXPECT_OK(tool->Run([&](Env& env) -> Task<> { EXPECT_TRUE(co_await Echoes(env, echo.address())); }));
}

TEST(Transport, WithoutTlsItWillNotListenBeyondLoopback) {
  constexpr Address kBeyond = MakeAddress(0xc0000201, 7000);
  EXPECT_OK(host::CheckMayListen(MakeAddress(kOtherLoopback, 7000), false));
  EXPECT_OK(host::CheckMayListen(kBeyond, true));
  EXPECT_THAT(host::CheckMayListen(kBeyond, false).ToString(), HasSubstr("192.0.2.1:7000 without TLS"));
  EXPECT_THAT(host::CheckMayListen(MakeAddress(0, 7000), true).ToString(), HasSubstr("give the address"));
}

TEST(Transport, AnotherClustersProcessIsTurnedAwayAndBothEndsSayWhy) {
  RealProcess echo({.cluster = {1}});
  echo.Start([](Env& env) -> Task<> {
    env.SetReceiver([](Address /*from*/, std::string /*message*/) { ADD_FAILURE() << "a message got through"; });
    co_await env.stop_requested().Raised();
  });
  RealProcess foreigner({.cluster = {2}});
  foreigner.Start([&](Env& env) -> Task<> {
    env.Send(echo.address(), "ping");
    co_await env.stop_requested().Raised();
  });
  EXPECT_TRUE(echo.Logs("it belongs to another cluster"));
  EXPECT_TRUE(foreigner.Logs("it belongs to another cluster"));

  const RawConnection guesser(echo.address());
  guesser.Write(guesser.Greeting() + OnTheWire("ping"));
  EXPECT_NE(LoadFixed<uint64_t>(guesser.Read(kKiB), 4), 1) << "it gave the cluster's id away";
}

TEST(Transport, QueueForAPeerThatDoesNotReadIsBounded) {
  const RealProcess deaf;
  RealProcess process({.limits = {.backlog = 4 * kKiB}});
  EXPECT_OK(process.Run([&](Env& env) -> Task<> {
    const std::string message(kKiB, 'x');
    for (int sent = 0; sent < 4; ++sent) env.Send(deaf.address(), message);
    EXPECT_EQ(process.ReadLog(), "");
    env.Send(deaf.address(), message);
    EXPECT_THAT(process.ReadLog(), HasSubstr("host.message-dropped"));
    co_return;
  }));
}

TEST(Transport, MessageThatArrivesAByteAtATimeIsPutTogether) {
  RealProcess echo;
  echo.Start(Echo);
  const RawConnection connection(echo.address());
  const std::string sent = connection.Greeting() + OnTheWire("hi");
  for (const char byte : sent) {
    connection.Write({&byte, 1});
    std::this_thread::sleep_for(1ms);
  }
  EXPECT_TRUE(connection.Read(sent.size()).ends_with(OnTheWire("hi")));
}

TEST(Transport, CallerThatBreaksTheProtocolIsHungUpOnAndOthersAreStillServed) {
  RealProcess echo;
  echo.Start(Echo);
  const RawConnection member(echo.address());
  member.Greet();

  const RawConnection browser(echo.address());
  browser.Write("GET / HTTP/1.1\r\n\r\n");
  EXPECT_TRUE(browser.IsHungUpOn());
  const RawConnection boaster(echo.address());
  boaster.Greet();
  boaster.Write("\xff\xff\xff\xff");
  EXPECT_TRUE(boaster.IsHungUpOn());

  EXPECT_TRUE(member.IsEchoed());
  EXPECT_TRUE(echo.Logs("does not speak"));
  EXPECT_TRUE(echo.Logs("too long"));
}

TEST(Transport, CallersWhoStallAreHungUpOnAndThoseWhoRestAreNot) {
  RealProcess echo({.limits = {.patience = 300ms, .check_interval = 10ms}});
  echo.Start(Echo);
  const RawConnection resting(echo.address());
  resting.Greet();
  const RawConnection mute(echo.address());
  const RawConnection stalled(echo.address());
  stalled.Greet();
  stalled.Write(HalfOf(kKiB));

  EXPECT_TRUE(mute.IsHungUpOn());
  EXPECT_TRUE(stalled.IsHungUpOn());
  EXPECT_TRUE(resting.IsEchoed());
  EXPECT_TRUE(echo.Logs("took too long"));
  EXPECT_TRUE(echo.Logs("stalled in the middle"));
}

TEST(Transport, FloodFromOneHostPushesOutOnlyItsOwnCallers) {
  constexpr size_t kRoom = 8;
  RealProcess echo({.limits = {.strangers = kRoom, .patience = 1h}});
  echo.Start(Echo);
  const RawConnection slow(echo.address());
  std::vector<RawConnection> flood;
  flood.reserve(100);
  for (int count = 0; count < 100; ++count) flood.emplace_back(echo.address(), kOtherLoopback);

  for (size_t index = 0; index <= flood.size() - kRoom; ++index) ASSERT_TRUE(flood[index].IsHungUpOn());
  slow.Greet();
  EXPECT_TRUE(slow.IsEchoed());
  EXPECT_TRUE(EchoesTo({}, echo.address()));
}

TEST(Transport, PastTheLimitOnConnectionsTheQuietestGoes) {
  RealProcess echo({.limits = {.connections = 2}});
  echo.Start(Echo);
  const RawConnection busy(echo.address());
  const RawConnection quiet(echo.address());
  const RawConnection newcomer(echo.address());
  busy.Greet();
  quiet.Greet();
  EXPECT_TRUE(busy.IsEchoed());
  newcomer.Greet();

  EXPECT_TRUE(quiet.IsHungUpOn());
  EXPECT_TRUE(busy.IsEchoed());
  EXPECT_TRUE(newcomer.IsEchoed());
}

TEST(Transport, WhenBuffersAreFullThoseWhoHoardThemGo) {
  RealProcess echo({.limits = {.buffered = kMiB, .patience = 1h, .silence = 1h}});
  echo.Start(Echo);
  const RawConnection member(echo.address());
  member.Greet();

  const RawConnection never_finishes(echo.address());
  never_finishes.Greet();
  never_finishes.Write(HalfOf(4 * kMiB));
  EXPECT_TRUE(never_finishes.IsHungUpOn());
  EXPECT_TRUE(member.IsEchoed());

  const RawConnection never_reads(echo.address());
  never_reads.Greet();
  const std::string message = OnTheWire(std::string(64 * kKiB, 'x'));
  ByteCount sent = 0;
  while (sent < kGiB && never_reads.Write(message)) sent += message.size();
  EXPECT_LT(sent, 100 * kMiB);
  EXPECT_TRUE(member.IsEchoed());
  EXPECT_TRUE(echo.Logs("the buffers are full"));
}

}  // namespace
}  // namespace tabletop::test
