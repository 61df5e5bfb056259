#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/paxos/core.h"

namespace tabletop::paxos {

// Cores joined by a bag of messages and disks that are plain values, so that a test decides the order of everything.
// It checks Paxos's promises after each thing that it does.
class ModelGroup {
 public:
  ModelGroup(Seat voters, Seat spares, uint64_t seed);

  Seat size() const { return nodes_.size(); }
  // The first promise that was broken, or nothing.
  const std::string& violation() const { return violation_; }
  size_t chosen() const { return chosen_.size(); }
  size_t leaders() const { return leaders_.size(); }

  // Time passes while messages are delivered in any order, and saves finish at any moment. `trouble` is how often a
  // message is lost or repeated or a save fails, and ten times how often a replica restarts.
  void Run(Duration duration, double trouble);
  // Every replica that believes that it leads proposes something.
  void Propose();
  // Messages between the seats in `mask` and the others wait in the bag.
  void Partition(uint32_t mask) { partition_ = mask; }
  void Restart(Seat seat);
  void RestartAll();
  // Does nothing if that would leave less than a majority of voters.
  void Wipe(Seat seat);
  void Compact(Seat seat);
  // Whether a full roster of voters have applied every chosen entry, under a leader.
  bool Converged() const;

 private:
  struct Node {
    Image disk;
    std::optional<Core> core;
    std::optional<Image> saving;
    std::shared_ptr<const Snapshot> appendable;  // Null when the next save must be whole.
    bool wiped = false;                          // And not yet made up for.
    double clock_rate = 1;
    Slot applied = 0;
    std::string state;  // Every command so far.
  };

  static Address AddressOf(Seat seat) { return {seat + uint64_t{1}}; }
  static Seat SeatAt(Address address) { return address.value - 1; }
  void Post(const Message& message);
  Time ClockOf(const Node& node) const { return Time(Scale(now_, node.clock_rate)); }
  void Deliver(size_t index, double trouble);
  void Save(Node& node, double trouble);
  void BeginSave(Node& node);
  void Land(Node& node);
  void Turn(Node& node);
  void Apply(Node& node);
  void Expect(bool holds, const char* promise);

  Settings settings_{.batch_size = 64, .replace_after = 1s};
  Seat voters_;
  Random random_;
  Duration now_{};
  std::deque<Node> nodes_;
  std::vector<std::pair<Seat, Message>> bag_;  // With the seat that each is for.
  uint32_t partition_ = 0;
  uint64_t proposals_ = 0;

  std::vector<std::string> chosen_;  // Encoded entries, from slot 1.
  std::vector<std::string> states_;  // The state after each.
  std::map<Ballot, MemberId> leaders_;
  std::string violation_;
};

}  // namespace tabletop::paxos
