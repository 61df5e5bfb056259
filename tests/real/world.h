// Runs a test's programs in the simulator or on Linux. Real processes listen only on loopback, at ports of their own.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "nodes/host/process.h"

namespace tabletop::test {

// A fresh directory, removed with all that it holds.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Everything below `directory`, sorted, each with its mode in octal: "logs/log 600".
std::vector<std::string> ModesUnder(const std::string& directory);

// A process on Linux with a directory and a log of its own.
class RealProcess {
 public:
  explicit RealProcess(host::Options options = {});
  ~RealProcess() { Stop(); }

  Address address() const { return process_->address(); }
  Address metrics_address() const { return process_->metrics_address(); }
  std::string name() const;
  const std::string& directory() const { return disk_.path(); }
  std::string ReadLog() const;
  // Whether `text` is in the log, or soon will be.
  testing::AssertionResult Logs(const std::string& text) const;

  absl::Status Run(const Program& program) { return process_->Run(program); }
  // Runs it on another thread.
  void Start(Program program);
  // Asks a program that was started to stop, and waits until it has. The port stays taken.
  void Stop();

 private:
  ScratchDirectory disk_;
  ScratchDirectory logs_;
  std::unique_ptr<host::Process> process_;
  std::thread thread_;
};

// Sends every message back, until it is asked to stop.
Task<> Echo(Env& env);

// Whether a message comes back from an Echo, sent again and again until `patience` runs out.
Task<bool> Echoes(Env& env, Address peer, Duration patience = 30s);
// The same, from a new process.
bool EchoesTo(const host::Options& caller, Address peer);

// Whether `condition` comes to hold, given ample time.
bool Soon(const std::function<bool()>& condition);

enum class World { kSimulated, kLinux };

// What every Env promises. Each test runs in both worlds.
class Contract : public testing::TestWithParam<World> {
 protected:
  // Runs `program` to its end, beside `peer`, which shares no memory with it and must end when asked to stop. Gives
  // the reason that `program` gave to Exit, or nothing if it returned.
  std::string Run(const Program& program, const Program& peer = nullptr);

  std::string peer_name_;
  Address peer_;

 private:
  std::string RunSimulated(const Program& program, const Program& peer);
  std::string RunOnLinux(const Program& program, const Program& peer);
};

}  // namespace tabletop::test
