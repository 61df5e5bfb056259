#include "tests/real/world.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "nodes/host/names.h"
#include "nodes/host/security/private_files.h"
#include "tests/support/simulation.h"

namespace tabletop::test {

ScratchDirectory::ScratchDirectory() : path_(testing::TempDir() + "tabletop-XXXXXX") {
  TT_CHECK(mkdtemp(path_.data()) != nullptr);
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> ModesUnder(const std::string& directory) {
  std::vector<std::string> modes;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    const std::string path = entry.path().lexically_relative(directory);
    modes.push_back(fmt::format("{} {:o}", path, static_cast<int>(entry.status().permissions())));
  }
  std::ranges::sort(modes);
  return modes;
}

RealProcess::RealProcess(host::Options options) {
  options.name = "node-7";
  options.directory = disk_.path();
  options.log_file = logs_.path() + "/log";
  process_ = host::Process::Create(options).value();
}

void RealProcess::Stop() {
  if (!thread_.joinable()) return;
  process_->RequestStop();
  thread_.join();
}

std::string RealProcess::name() const { return host::FormatAddress(address()); }

std::string RealProcess::ReadLog() const { return security::ReadWholeFile(logs_.path() + "/log").value(); }

testing::AssertionResult RealProcess::Logs(const std::string& text) const {
  if (Soon([&] { return ReadLog().find(text) != std::string::npos; })) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the log says:\n" << ReadLog();
}

void RealProcess::Start(Program program) {
  thread_ = std::thread([this, program = std::move(program)] { EXPECT_OK(Run(program)); });
}

Task<> Echo(Env& env) {
  env.SetReceiver([&env](Address from, std::string message) { env.Send(from, std::move(message)); });
  co_await env.stop_requested().Raised();
}

Task<bool> Echoes(Env& env, Address peer, Duration patience) {
  Flag answered(env);
  env.SetReceiver([&](Address /*from*/, std::string /*message*/) { answered.Raise(); });
  for (const Time deadline = env.Now() + patience; env.Now() < deadline && !answered.raised();) {
    env.Send(peer, "ping");
    co_await answered.Raised(env.Now() + 20ms);
  }
  env.SetReceiver(nullptr);
  co_return answered.raised();
}

bool EchoesTo(const host::Options& caller, Address peer) {
  bool echoed = false;
  EXPECT_OK(RealProcess(caller).Run([&](Env& env) { return Into(echoed, Echoes(env, peer)); }));
  return echoed;
}

bool Soon(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 10'000; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(2ms);
  }
  return false;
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
