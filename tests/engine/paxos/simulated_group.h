#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/paxos/events.h"
#include "engine/paxos/leader_finder.h"
#include "engine/paxos/offline.h"
#include "engine/paxos/replica.h"
#include "tests/support/simulation.h"

namespace tabletop::paxos {

// Adds `word` to the end of a replicated list, or with none only reads. Gives the list's length.
struct AddWord {
  static constexpr std::string_view kName = "test.AddWord";
  struct Reply {
    uint64_t length = 0;
    TT_FIELDS(length);
  };
  std::optional<std::string> word;
  Duration hold{};  // How long the leader waits first.
  TT_FIELDS(word, hold);
};

// Five voters on a list of words, and any spares, each on a machine of its own, with a client. It watches events and
// replies for broken promises.
class SimulatedGroup : private sim::Observer {
 public:
  static constexpr Seat kSeats = 5;
  static constexpr rpc::ClusterId kCluster{7};

  // `pdus` gives the one that each replica says it is on. Those after the first five are spares.
  explicit SimulatedGroup(uint64_t seed, const Settings& settings = {}, std::vector<uint32_t> pdus = {0, 1, 2, 3, 4});

  Seat size() const { return pdus_.size(); }
  sim::Simulator& simulator() { return simulator_; }
  sim::Machine& machine(Seat seat) { return simulator_.machine(seat); }
  sim::Process& process(Seat seat) { return *machine(seat).FindProcess("replica"); }
  const Group& group() const { return group_; }
  // The cluster that this replica believes it is in, from its next start.
  void SetCluster(Seat seat, rpc::ClusterId cluster) { clusters_[seat] = cluster; }
  // The replicas that this one is told of, besides itself, from its next start.
  void SetPeers(Seat seat, const std::vector<Seat>& peers);
  // Starts the client afresh, with the names of these replicas alone.
  void SetClientNames(const std::vector<Seat>& seats);
  // Runs one of the offline functions on a replica that is kept stopped meanwhile.
  using Tool = Task<absl::StatusOr<StoredState>> (*)(Env&, rpc::ClusterId, std::string);
  absl::StatusOr<StoredState> RunOffline(Seat seat, Tool tool);
  // What was acknowledged after the list had this length may have been lost on purpose, and later slots chosen anew.
  void ForgetAfter(uint64_t length, Slot last_slot);

  std::optional<Seat> Leader() const;
  // Waits until there is one.
  Seat AwaitLeader();
  absl::StatusOr<AddWord::Reply> Call(const AddWord& request, Duration timeout = 10s);
  // What the replica says when it is asked whether the group has run.
  bool HasRun(Seat seat);
  // Tries until a word is added, and gives how long that took.
  Duration Write();
  // From now until Settle, the client writes and reads this often.
  void StartLoad(Duration gap);
  // Stops the load. Expects five voters that hold every acknowledged word.
  void Settle();

  void WipeDisk(Seat seat);
  // Rots a sector of the file whose name starts so, if there is one, and restarts the replica.
  void Corrupt(Seat seat, std::string_view prefix, Random& random);
  // The seats whose disks hold a voter's state.
  const std::set<Seat>& voters() const { return voters_; }

  // The first promise that was broken, or nothing.
  const std::string& violation() const { return violation_; }
  size_t acknowledged() const { return acknowledged_.size(); }
  // How many events or probes of that name there have been.
  int64_t Count(const std::string& name) { return counts_[name]; }

 private:
  class WordList;

  std::vector<std::string> NamesOf(const std::vector<Seat>& seats) const;
  Task<> RunReplica(Env& env, Seat seat);
  Task<> Serve(rpc::Endpoint& endpoint, Replica& replica, const WordList& list);
  Task<bool> Try(bool write);
  Task<> Load(Duration gap);
  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void Expect(bool holds, const char* promise);

  struct Live {
    bool Leading() const { return replica != nullptr && replica->leading(); }

    const Replica* replica = nullptr;
    const std::vector<std::string>* words = nullptr;
  };

  Settings settings_;
  Group group_{"words"};
  std::vector<uint32_t> pdus_;
  std::vector<rpc::ClusterId> clusters_{size(), kCluster};
  std::map<Seat, Group> views_;                          // Of those that are not told of all.
  std::map<Seat, std::function<Task<>(Env&)>> errands_;  // To run in place of a replica, once.
  std::vector<Live> live_{size()};
  std::map<Seat, MemberId> holders_;
  std::set<MemberId> retired_;  // A late message can make one believe that it still votes.
  Slot last_retirement_ = 0;
  std::optional<Slot> forced_after_;
  std::set<Seat> voters_;
  std::map<std::string, int64_t> counts_;
  std::map<Slot, uint64_t> hashes_;
  std::map<MemberId, std::pair<Ballot, Slot>> words_given_;
  std::map<uint64_t, std::string> acknowledged_;  // By the list's length after each.
  uint64_t tries_ = 0;
  std::string violation_;
  std::string trail_;  // The rarer events, to explain a group that does not settle.

  sim::Simulator simulator_;
  sim::Process& client_;
  std::optional<rpc::Endpoint> endpoint_;
  std::optional<LeaderFinder> finder_;
  Scope load_;
};

}  // namespace tabletop::paxos
