#pragma once

#include <absl/container/btree_map.h>

#include <string>

#include "nodes/client/messages.h"
#include "nodes/tablet/tokens.h"

namespace tabletop::tablet {

// How a mutation ended. It is logged with the mutation, even one that changed nothing: a copy that arrives later
// must not be judged afresh.
struct Completion {
  uint64_t sequence = 0;
  ChangeResult result;
  absl::StatusCode code = absl::StatusCode::kOk;
  std::string error;
  TT_FIELDS(sequence, result, code, error);
};

struct ClientRecord {
  uint64_t watermark = 0;
  absl::btree_map<uint64_t, Completion> done;  // By sequence, and all at or above the watermark.
  TT_FIELDS(watermark, done);

  const Completion* Find(uint64_t sequence) const;
  uint64_t Latest() const;
  void Add(Completion completion);
  void Retire(uint64_t below);
};

// What a tablet remembers of its clients' mutations, so that each takes effect at most once. A copy is stored with
// each SSTable, and both halves of a split keep it all.
class Completions {
 public:
  // The answer that a repeat of the mutation gets, or nothing if it is new.
  std::optional<absl::StatusOr<client::MutateRequest::Reply>> Recall(const client::MutationId& id) const;

  // Beyond `most_clients`, those silent the longest are forgotten.
  void Record(const client::MutationId& id, Completion completion, size_t most_clients);

  // A copy without the results whose values take more than `most` bytes. A repeat of those gets "outcome unknown".
  Completions Abridged(ByteCount most) const;

  Tokens& tokens() { return tokens_; }

  // Adds what another copy knows. Copies may be merged in any order.
  void Merge(const Completions& other);

 private:
  void ForgetOlderHalf();

  absl::btree_map<client::ClientId, ClientRecord> clients_;
  uint64_t forgotten_ = 0;  // No sequence up to this one can be judged new.
  Tokens tokens_;

 public:
  TT_FIELDS(clients_, forgotten_, tokens_);
};

absl::StatusOr<client::MutateRequest::Reply> ReplyFor(Completion completion);

}  // namespace tabletop::tablet
