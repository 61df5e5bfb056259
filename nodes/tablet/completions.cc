#include "nodes/tablet/completions.h"

#include <algorithm>
#include <vector>

namespace tabletop::tablet {

const Completion* ClientRecord::Find(uint64_t sequence) const {
  const auto found = done.find(sequence);
  return found == done.end() ? nullptr : &found->second;
}

uint64_t ClientRecord::Latest() const { return done.empty() ? watermark : done.rbegin()->first; }

void ClientRecord::Add(Completion completion) {
  const uint64_t sequence = completion.sequence;
  if (sequence >= watermark) done.try_emplace(sequence, std::move(completion));
}

void ClientRecord::Retire(uint64_t below) {
  watermark = std::max(watermark, below);
  done.erase(done.begin(), done.lower_bound(watermark));
}

std::optional<absl::StatusOr<client::MutateRequest::Reply>> Completions::Recall(const client::MutationId& id) const {
  uint64_t lowest_new = forgotten_ + 1;
  if (const auto known = clients_.find(id.client); known != clients_.end()) {
    if (const Completion* completion = known->second.Find(id.sequence)) return ReplyFor(*completion);
    lowest_new = std::max(lowest_new, known->second.watermark);
  }
  if (id.sequence < lowest_new) return client::MutateRequest::Reply{.forgotten = lowest_new - 1};
  return std::nullopt;
}

void Completions::Record(const client::MutationId& id, Completion completion, size_t most_clients) {
  ClientRecord& client = clients_[id.client];
  client.Add(std::move(completion));
  client.Retire(id.watermark);
  if (clients_.size() > most_clients) ForgetOlderHalf();
}

void Completions::ForgetOlderHalf() {
  std::vector<uint64_t> latest;
  latest.reserve(clients_.size());
  for (const auto& [id, client] : clients_) latest.push_back(client.Latest());
  const auto median = latest.begin() + (latest.size() - 1) / 2;
  std::ranges::nth_element(latest, median);
  forgotten_ = std::max(forgotten_, *median);
  absl::erase_if(clients_, [this](const auto& entry) { return entry.second.Latest() <= forgotten_; });
}

Completions Completions::Abridged(ByteCount most) const {
  Completions copy;
  copy.forgotten_ = forgotten_;
  copy.tokens_ = tokens_;
  for (const auto& [id, client] : clients_) {
    ClientRecord& kept = copy.clients_[id] = {client.watermark};
    for (const auto& [sequence, completion] : client.done) {
      ByteCount size = 0;
      for (const Cell& cell : completion.result.cells) size += cell.value.size();
      kept.Add(size <= most ? completion
                            : Completion{sequence, {}, absl::StatusCode::kUnknown, "its result is forgotten"});
    }
  }
  return copy;
}

void Completions::Merge(const Completions& other) {
  forgotten_ = std::max(forgotten_, other.forgotten_);
  tokens_.Merge(other.tokens_);
  for (const auto& [id, theirs] : other.clients_) {
    ClientRecord& ours = clients_[id];
    ours.Retire(theirs.watermark);
    for (const auto& [sequence, completion] : theirs.done) ours.Add(completion);
  }
}

absl::StatusOr<client::MutateRequest::Reply> ReplyFor(Completion completion) {
  if (completion.code != absl::StatusCode::kOk) return absl::Status(completion.code, completion.error);
  return client::MutateRequest::Reply{std::move(completion.result)};
}

}  // namespace tabletop::tablet
