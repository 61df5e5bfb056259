#include "tests/real/world.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include "nodes/host/names.h"
#include "tests/support/simulation.h"

namespace tabletop::test {

ScratchDirectory::ScratchDirectory() : path_(testing::TempDir() + "tabletop-XXXXXX") {
  TT_CHECK(mkdtemp(path_.data()) != nullptr);
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

RealProcess::RealProcess(const std::string& listen)
    : process_(host::Process::Create(
                   {.name = "node-7", .listen = listen, .directory = disk_.path(), .log_file = logs_.path() + "/log"})
                   .value()) {}

void RealProcess::Stop() {
  if (!thread_.joinable()) return;
  process_->RequestStop();
  thread_.join();
}

std::string RealProcess::name() const { return host::FormatAddress(address()); }

std::string RealProcess::ReadLog() const {
  std::ostringstream text;
  text << std::ifstream(logs_.path() + "/log").rdbuf();
  return text.str();
}

void RealProcess::Start(Program program) {
  thread_ = std::thread([this, program = std::move(program)] { EXPECT_OK(Run(program)); });
}

Task<> Echo(Env& env) {
  env.SetReceiver([&env](Address from, std::string message) { env.Send(from, std::move(message)); });
  co_await env.stop_requested().Raised();
}

std::string Contract::Run(const Program& program, const Program& peer) {
  return GetParam() == World::kSimulated ? RunSimulated(program, peer) : RunOnLinux(program, peer);
}

std::string Contract::RunSimulated(const Program& program, const Program& peer) {
  struct EndWatcher : sim::Observer {
    void OnProcessEnd(Time /*now*/, const sim::Process& process, std::string_view why) override {
      if (process.name() == "subject") reason = why;
    }
    std::optional<std::string> reason;
  } watcher;
  bool returned = false;

  sim::Simulator simulator(1, {1, 1, 2});
  simulator.AddObserver(watcher);
  const sim::Process& other = simulator.AddProcess(1, "peer", peer, sim::Restart::kNever);
  peer_name_ = other.full_name();
  peer_ = other.address();
  const auto subject = [&](Env& env) -> Task<> {
    co_await program(env);
    returned = true;
  };
  simulator.AddProcess(0, "subject", subject, sim::Restart::kNever);
  EXPECT_TRUE(Eventually(simulator, [&] { return watcher.reason.has_value(); }));
  return returned ? "" : watcher.reason.value_or("it never ended");
}

std::string Contract::RunOnLinux(const Program& program, const Program& peer) {
  RealProcess other;
  peer_name_ = other.name();
  peer_ = other.address();
  if (peer) other.Start(peer);
  return std::string(RealProcess().Run(program).message());
}

INSTANTIATE_TEST_SUITE_P(Env, Contract, testing::Values(World::kSimulated, World::kLinux),
                         [](const auto& test) { return test.param == World::kSimulated ? "Simulated" : "Linux"; });

}  // namespace tabletop::test
