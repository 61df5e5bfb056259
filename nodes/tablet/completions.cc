#include "nodes/tablet/completions.h"

#include <algorithm>

namespace tabletop::tablet {

const Completion* ClientRecord::Find(uint64_t sequence) const {
  const auto found = std::ranges::find(done, sequence, &Completion::sequence);
  return found == done.end() ? nullptr : &*found;
}

uint64_t ClientRecord::Latest() const {
  uint64_t latest = watermark;
  for (const Completion& completion : done) latest = std::max(latest, completion.sequence);
  return latest;
}

void ClientRecord::Retire(uint64_t below) {
  watermark = std::max(watermark, below);
  std::erase_if(done, [this](const Completion& completion) { return completion.sequence < watermark; });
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
  client.done.push_back(std::move(completion));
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

void Completions::Merge(const Completions& other) {
  forgotten_ = std::max(forgotten_, other.forgotten_);
  for (const auto& [id, theirs] : other.clients_) {
    ClientRecord& ours = clients_[id];
    for (const Completion& completion : theirs.done) {
      if (ours.Find(completion.sequence) == nullptr) ours.done.push_back(completion);
    }
    ours.Retire(theirs.watermark);
  }
}

absl::StatusOr<client::MutateRequest::Reply> ReplyFor(Completion completion) {
  if (completion.code != absl::StatusCode::kOk) return absl::Status(completion.code, completion.error);
  return client::MutateRequest::Reply{std::move(completion.result)};
}

}  // namespace tabletop::tablet
