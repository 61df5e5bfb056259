// What only the real Env does.
#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "nodes/host/security/descriptor.h"
#include "tests/real/world.h"
#include "tests/support/assertions.h"

namespace tabletop::test {
namespace {

using testing::HasSubstr;

TEST(Linux, SigtermRaisesStopRequested) {
  EXPECT_OK(RealProcess().Run([](Env& env) -> Task<> {
    EXPECT_FALSE(env.stop_requested().raised());
    EXPECT_EQ(std::raise(SIGTERM), 0);
    EXPECT_TRUE(co_await env.stop_requested().Raised(env.Now() + 30s));
  }));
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

TEST(Linux, DirectoryAndFilesArePrivateWhateverTheUmask) {
  const ScratchDirectory top;
  const host::Options options{.directory = top.path() + "/disk", .log_file = top.path() + "/logs/log"};
  const absl::Cleanup restore = [before = umask(0)] { umask(before); };
  std::filesystem::create_directory(options.directory);
  EXPECT_OK(host::Process::Create(options).value()->Run(
      [](Env& env) -> Task<> { EXPECT_OK(co_await env.disk().Create("a")); }));
  EXPECT_THAT(ModesUnder(top.path()), testing::ElementsAre("disk 700", "disk/a 600", "logs 700", "logs/log 600"));
}

TEST(Linux, FullDiskRefusesSmallAndLargeWritesAndSaysSo) {
  RealProcess process;
  std::filesystem::create_symlink("/dev/full", process.directory() + "/full");
  EXPECT_OK(process.Run([](Env& env) -> Task<> {
    CO_ASSERT_OK_AND_ASSIGN(const auto file, co_await env.disk().Open("full"));
    for (const ByteCount size : {kKiB, kMiB}) {
      EXPECT_CODE(kResourceExhausted, co_await file->Write(0, std::string(size, 'x')));
    }
  }));
  EXPECT_TRUE(process.Logs(R"(error node-7 host.disk-failed {"reason":"cannot write \"full\": No space left)"));
}

TEST(Linux, SmallReadOfWhatIsNotCachedGivesItAll) {
  RealProcess process;
  EXPECT_OK(process.Run([&](Env& env) -> Task<> {
    const std::string bytes(64 * kKiB, 'x');
    CO_ASSERT_OK_AND_ASSIGN(const auto file, co_await env.disk().Create("a"));
    EXPECT_OK(co_await file->Write(0, bytes));
    EXPECT_OK(co_await file->Sync());
    const security::Descriptor same(open((process.directory() + "/a").c_str(), O_RDONLY));
    EXPECT_EQ(posix_fadvise(same.number(), 0, 0, POSIX_FADV_DONTNEED), 0);
    EXPECT_TRUE((co_await file->Read(0, bytes.size())).value() == bytes);
  }));
}

TEST(Linux, ProcessStartsNoThreadUntilItHasWorkForOne) {
  const auto threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
  const auto before = threads();
  EXPECT_OK(RealProcess({.metrics = ":0"}).Run([&](Env& env) -> Task<> {
    EXPECT_LE(threads(), before);
    EXPECT_OK(co_await env.disk().List());
    EXPECT_LE(threads(), before + 1);
  }));
}

}  // namespace
}  // namespace tabletop::test
