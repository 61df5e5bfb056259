#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "scenarios/checks/check.h"
#include "scenarios/checks/gauges.h"

namespace tabletop::checks {

using ::testing::HasSubstr;

// One check, watching idle processes whose events, disks and descriptors the test makes up. Machines 2n and 2n + 1 are
// in rack n, on PDU n.
class Bench : public ::testing::Test, private sim::Observer {
 protected:
  Bench();
  ~Bench() override;

  void Watch(std::string_view name);
  sim::Process& Node(sim::MachineIndex machine, roles::Role role = roles::Role::kChunkserver);
  template <typename T>
  void Emit(sim::MachineIndex machine, const T& event) {
    Node(machine).env().Emit(event);
  }
  // An operation that starts now and takes `time`.
  void Perform(history::Operation operation, Duration time = 1ms);

  void Strike(uint64_t strike, std::string kind, std::vector<uint32_t> machines);
  // Opens a session, if it is new, and gives the machine's process a lease on it.
  void GrantLease(sim::MachineIndex machine, uint64_t session, Duration lease = 4s);
  // A file of one chunk, on machines 0, 2 and 4, which is sealed if it has a `length`.
  void AddFile(const std::string& path, uint64_t chunk, ByteCount length = 0);
  sim::StoredFile& StoreReplica(sim::MachineIndex machine, uint64_t chunk, std::string_view bytes);
  // The next number for an event of the file master.
  uint64_t NextChange() { return ++file_changes_; }
  void AddTable(uint64_t id, std::string name, client::TableState state = client::TableState::kReady);

  const std::string& failure() const { return check_->failure(); }
  // What the check would say in the end, if these were all the tablets.
  std::string Verdict(std::vector<client::Descriptor> tablets = {}, absl::Status status = {});

  sim::Simulator simulator_{1, sim::Topology(3, 1, 2)};
  roles::ClusterConfig config_{.lock_cell = {"nowhere:lock"}, .file_masters = {"nowhere:file-master"}};
  Scene scene_{simulator_, config_};
  Gauges gauges_{scene_};
  // What Verdict finds besides the tablets.
  client::Directory directory_;
  std::map<std::string, std::set<std::string>> snapshot_files_;

 private:
  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;

  std::unique_ptr<Check> check_;
  uint64_t last_session_ = 0;
  uint64_t file_changes_ = 0;
};

}  // namespace tabletop::checks
