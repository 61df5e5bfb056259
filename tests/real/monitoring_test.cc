// Logs, metrics and the health endpoint.
#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "engine/rpc/service.h"
#include "nodes/host/event_log.h"
#include "nodes/host/events.h"
#include "nodes/host/names.h"
#include "nodes/host/security/authority.h"
#include "nodes/host/security/private_files.h"
#include "tests/real/raw_connection.h"
#include "tests/real/world.h"
#include "tests/support/assertions.h"

namespace tabletop::test {
namespace {

using host::EventLog;
using host::LogLevel;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

struct Greeted {
  static constexpr std::string_view kName = "test.greeted";
  std::string whom;
  TT_FIELDS(whom);
};

struct Halve {
  static constexpr std::string_view kName = "test.Halve";
  using Reply = Empty;
  int number = 0;
  TT_FIELDS(number);
};

struct Unheard {
  static constexpr std::string_view kName = "test.Unheard";
  using Reply = Empty;
  TT_FIELDS();
};

std::string Ask(const RealProcess& process, const std::string& request) {
  const RawConnection connection(process.metrics_address());
  connection.Write(request);
  return connection.Read(kMiB);
}

std::string Get(const RealProcess& process, const std::string& path) {
  return Ask(process, "GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n");
}

class Log : public testing::Test {
 protected:
  std::unique_ptr<EventLog> Open(LogLevel level) const { return EventLog::Open("node-7", file_, level).value(); }
  std::string Read() const { return security::ReadWholeFile(file_).value(); }

  ScratchDirectory top_;
  std::string file_ = top_.path() + "/log";
};
using LargeLog = Log;

TEST_F(Log, EventIsOneLineWithTheTimeLevelAndNode) {
  Open(LogLevel::kInfo)->Write({}, Event(Greeted{"{all}\n"}));
  EXPECT_THAT(Read(), ContainsRegex("^20[0-9-]{8}T[0-9:.]{15}Z info node-7 test.greeted "));
  EXPECT_THAT(Read(), EndsWith("{\"whom\":\"{all}\\u000a\"}\n"));
}

TEST_F(Log, EventsBelowItsLevelAreLeftOut) {
  const auto log = Open(host::ParseLogLevel(" Warning").value());
  log->Write({}, Event(Greeted{}));
  EXPECT_EQ(Read(), "");
  log->Write({}, Event(host::PeerRefused{}));
  EXPECT_THAT(Read(), HasSubstr("warning node-7 host.peer-refused"));
  EXPECT_EQ(host::LevelOf("files.append-synced"), LogLevel::kDebug);
  EXPECT_CODE(kInvalidArgument, host::ParseLogLevel("loud"));
}

TEST_F(Log, FloodOfOneKindIsCountedRatherThanWrittenAndHidesNoOther) {
  const auto log = Open(LogLevel::kInfo);
  for (int count = 0; count < EventLog::kLinesPerWindow + 1000; ++count) log->Write({}, Event(Greeted{}));
  log->Write({}, Event(host::Exited{}));
  log->Write(Time(EventLog::kWindow), Event(Greeted{}));
  EXPECT_EQ(std::ranges::count(Read(), '\n'), EventLog::kLinesPerWindow + 2);
  EXPECT_THAT(Read(), EndsWith("(after 1000 that were left out)\n"));
}

TEST_F(LargeLog, FilesRotateAndStayPrivateAndBounded) {
  const auto log = Open(LogLevel::kDebug);
  const Greeted long_winded{std::string(2 * EventLog::kMaxFieldsSize, 'x')};
  for (ByteCount size = 0; size < 5 * EventLog::kFileSize; size += EventLog::kMaxFieldsSize) {
    log->Write({}, Event(long_winded));
  }
  EXPECT_THAT(ModesUnder(top_.path()), testing::ElementsAre("log 600", "log.1 600", "log.2 600", "log.3 600"));
  EXPECT_LE(std::filesystem::file_size(file_ + ".1"), EventLog::kFileSize);
  EXPECT_THAT(Read(), EndsWith("xxx...\n"));
}

TEST(Monitoring, MetricsFollowEventsCallsTheDiskAndTheCertificate) {
  const ScratchDirectory top;
  const auto files = security::TlsFiles::In(top.path() + "/node");
  ASSERT_OK(security::Authority::Create(top.path() + "/ca", "demo").value().Issue({"node"}, files));
  std::atomic<bool> done = false;
  RealProcess process({.tls = files, .metrics = ":0", .on_event = [&](const Event& event) {
                         if (event.As<Greeted>() != nullptr) done = true;
                       }});
  process.Start([](Env& env) -> Task<> {
    rpc::Endpoint endpoint(env, {});
    rpc::Service service(endpoint);
    service.Serve<Halve>([](Halve request) -> absl::StatusOr<Empty> {
      if (request.number % 2 != 0) return absl::InvalidArgumentError("odd");
      return Empty{};
    });
    for (const int number : {2, 3, 4}) std::ignore = co_await endpoint.Call(env.address(), Halve{number}, 30s);
    std::ignore = co_await endpoint.Call(Address(), Halve{}, 1ms);
    std::ignore = co_await endpoint.Call(env.address(), Unheard{}, 30s);
    EXPECT_OK(co_await env.disk().SyncDirectory());
    env.Emit(Greeted{});
    co_await env.stop_requested().Raised();
  });
  ASSERT_TRUE(Soon([&] { return done.load(); }));

  EXPECT_TRUE(host::IsLoopback(process.metrics_address()));
  const std::string page = Get(process, "/metrics");
  for (const std::string line : {
           R"(tabletop_events_total{event="test.greeted",level="info"} 1)",
           R"(tabletop_events_total{event="files.replica-corrupt",level="error"} 0)",
           R"(tabletop_rpc_served_total{code="OK",method="test.Halve"} 2)",
           R"(tabletop_rpc_served_total{code="INVALID_ARGUMENT",method="test.Halve"} 1)",
           R"(tabletop_rpc_served_total{code="UNAVAILABLE",method="unknown"} 1)",
           R"(tabletop_rpc_served_seconds_count{method="test.Halve"} 3)",
           R"(tabletop_rpc_calls_total{code="DEADLINE_EXCEEDED",method="test.Halve"} 1)",
           R"(tabletop_rpc_call_seconds_count{method="test.Halve"} 4)",
           "tabletop_disk_sync_seconds_count 1",
           "tabletop_connections 2",
           "tabletop_network_buffered_bytes 0",
           "tabletop_healthy 1",
       }) {
    EXPECT_THAT(page, HasSubstr("\n" + line + "\n"));
  }
  for (const std::string name :
       {"tabletop_disk_free_bytes", "tabletop_certificate_expiry_timestamp_seconds",
        "tabletop_network_sent_bytes_total", "process_resident_memory_bytes", "process_open_fds"}) {
    EXPECT_THAT(page, ContainsRegex("\n" + name + " [1-9]"));
  }
}

TEST(Monitoring, HealthSaysWhatIsWrong) {
  std::atomic<bool> ready = false;
  RealProcess process(
      {.metrics = ":0", .health = [&] { return ready ? absl::OkStatus() : absl::UnavailableError("no leader"); }});
  process.Start(Echo);
  EXPECT_THAT(Get(process, "/healthz"), testing::AllOf(StartsWith("HTTP/1.1 503 "), EndsWith("\r\n\r\nno leader\n")));
  EXPECT_THAT(Get(process, "/metrics"), HasSubstr("\ntabletop_healthy 0\n"));
  ready = true;
  EXPECT_THAT(Get(process, "/healthz?verbose"),
              testing::AllOf(StartsWith("HTTP/1.1 200 OK"), EndsWith("\r\n\r\nok\n")));
  EXPECT_THAT(Ask(process, "HEAD /healthz HTTP/1.0\r\n\r\n"), EndsWith("\r\n\r\n"));
}

TEST(Monitoring, BadAndStalledRequestsHarmNoOther) {
  RealProcess process({.metrics = ":0", .limits = {.strangers = 4, .patience = 1h}});
  process.Start(Echo);
  std::vector<RawConnection> stalled;
  stalled.reserve(20);
  for (int count = 0; count < 20; ++count) stalled.emplace_back(process.metrics_address()).Write("GET /met");
  EXPECT_TRUE(stalled.front().IsHungUpOn());

  EXPECT_THAT(Get(process, "/"), StartsWith("HTTP/1.1 404 "));
  EXPECT_THAT(Ask(process, "DELETE /metrics HTTP/1.1\r\n\r\n"), StartsWith("HTTP/1.1 405 "));
  EXPECT_THAT(Ask(process, "\xff\x01 garbage\r\n\r\n"), StartsWith("HTTP/1.1 400 "));
  EXPECT_THAT(Ask(process, "GET /" + std::string(8 * kKiB - 5, 'x')), StartsWith("HTTP/1.1 400 "));
  stalled.back().Write("rics HTTP/1.1\r\n\r\n");
  EXPECT_THAT(stalled.back().Read(kMiB), HasSubstr("\ntabletop_healthy 1\n"));
}

}  // namespace
}  // namespace tabletop::test
