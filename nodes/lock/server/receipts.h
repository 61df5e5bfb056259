#pragma once

#include <map>
#include <optional>
#include <utility>

#include "nodes/lock/server/command.h"

namespace tabletop::lock {

// The outcomes of the latest changes, by which none is made twice.
class Receipts {
 public:
  // The answer to a request that must not be carried out: a repeat, or one too old to be told from a repeat.
  std::optional<Outcome> Find(const Perform& request) const {
    const auto found = outcomes_.find({request.sequence, request.token});
    if (found != outcomes_.end()) return found->second;
    if (request.sequence >= floor_) return std::nullopt;
    return Outcome::Of(absl::UnavailableError("the lock cell no longer knows whether it made this change"));
  }

  void Add(const Perform& request, Outcome outcome, size_t capacity) {
    outcomes_.emplace(std::pair(request.sequence, request.token), std::move(outcome));
    if (outcomes_.size() <= capacity) return;
    floor_ = outcomes_.begin()->first.first + 1;
    outcomes_.erase(outcomes_.begin());
  }

 private:
  std::map<std::pair<uint64_t, Token>, Outcome> outcomes_;
  uint64_t floor_ = 0;  // None of this sequence or higher has been forgotten.

 public:
  TT_FIELDS(outcomes_, floor_);
};

}  // namespace tabletop::lock
