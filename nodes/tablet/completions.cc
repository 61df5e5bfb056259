#include "nodes/tablet/completions.h"

#include <algorithm>

namespace tabletop::tablet {

const Completion* ClientRecord::Find(uint64_t sequence) const {
  const auto found = std::ranges::lower_bound(done, sequence, {}, &Completion::sequence);
  return found != done.end() && found->sequence == sequence ? &*found : nullptr;
}

uint64_t ClientRecord::Latest() const { return done.empty() ? watermark : done.back().sequence; }

void ClientRecord::Add(Completion completion) {
  if (completion.sequence < watermark || Find(completion.sequence) != nullptr) return;
  const auto place = std::ranges::lower_bound(done, completion.sequence, {}, &Completion::sequence);
  done.insert(place, std::move(completion));
}

void ClientRecord::Retire(uint64_t below) {
  watermark = std::max(watermark, below);
  done.erase(done.begin(), std::ranges::lower_bound(done, watermark, {}, &Completion::sequence));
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
  client.Retire(id.watermark);
  client.Add(std::move(completion));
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

void Completions::Merge(const Completions& other) {
  forgotten_ = std::max(forgotten_, other.forgotten_);
  for (const auto& [id, theirs] : other.clients_) {
    ClientRecord& ours = clients_[id];
    ours.Retire(theirs.watermark);
    for (const Completion& completion : theirs.done) ours.Add(completion);
  }
}

absl::StatusOr<client::MutateRequest::Reply> ReplyFor(Completion completion) {
  if (completion.code != absl::StatusCode::kOk) return absl::Status(completion.code, completion.error);
  return client::MutateRequest::Reply{std::move(completion.result)};
}

}  // namespace tabletop::tablet
