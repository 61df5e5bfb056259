#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "engine/model/schema.h"
#include "engine/rpc/frame.h"
#include "scenarios/history/operation.h"
#include "scenarios/report/page/data.h"
#include "sim/observer.h"

namespace tabletop::page {

// Names an operation, in any run of its seed.
struct OperationId {
  Duration start{};
  int64_t client = 0;
  std::string row;

  static OperationId Of(const history::Operation& operation) {
    return {operation.start, operation.client, operation.row};
  }
  auto operator<=>(const OperationId&) const = default;
};

// A sound frame, as it leaves or as it arrives.
struct Post {
  Time now;
  const sim::Process& from;
  const sim::Process& to;
  rpc::Header header;
  std::string_view frame;
};

// Picks one operation's messages out of a run. Each is tied to it by the first of these that holds:
//
//   "call"       it answers a request that is tied, and has that one's call id
//   "row"        the client sent it during the operation, and it names the table and the row, or the file
//   "mutation"   it holds the id that the client gave the mutation, as a log's append does, or the appended record
//   "client"     the client, which makes one call at a time, sent it during the operation
//   "turn"       a server with a tied request in hand sent it in the very turn in which a tied message reached it
//   "meanwhile"  a server with the mutation in hand sent it about its commit log
class Follower : public sim::Observer {
 public:
  // `client` is null if the operation shares its process with others. `table` is zero if its row is in none.
  Follower(const history::Operation& begun, const sim::Process* client, TableId table);

  void OnSent(const Post& post);
  void OnArrived(const Post& post);
  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;
  void Finish(const history::Operation& operation);

  const OperationId& id() const { return id_; }
  // Nothing until it has finished.
  const std::optional<history::Operation>& operation() const { return operation_; }
  // It listens for a while after the operation, since a request may land after its sender has given up.
  bool Listens(Time now) const { return now <= listen_until_; }
  // It must have finished.
  Operation Tell() const;

 private:
  struct Tied {
    Message message;
    uint64_t checksum = 0;
    rpc::CallId call;
  };
  // The last delivery in the whole run, if it was of a tied message.
  struct Turn {
    const sim::Process* process = nullptr;
    Time at;
    bool ends_commit = false;  // So what follows is for other mutations.
  };

  std::string_view TieOf(const Post& post);
  bool NamesRow(const Post& post);
  bool HasRequestInHand(const sim::Process& process) const;
  void Keep(const Post& post, std::string_view tie);
  void Note(Happening happening);

  OperationId id_;
  const sim::Process* client_;
  TableId table_;
  std::string key_;
  std::string process_;
  std::optional<history::Operation> operation_;
  Time listen_until_ = kNever;

  std::string mutation_id_;  // Encoded, once it is known.
  std::deque<Tied> messages_;
  int64_t omitted_ = 0;
  absl::flat_hash_set<uint64_t> checksums_;
  absl::flat_hash_map<rpc::CallId, const sim::Process*> calls_;  // Who has each in hand, if anyone.
  absl::flat_hash_set<const sim::Process*> parties_;
  absl::flat_hash_set<uint64_t> chunks_;  // That it was appended to.
  Turn turn_;
  std::vector<Happening> notes_;
};

}  // namespace tabletop::page
