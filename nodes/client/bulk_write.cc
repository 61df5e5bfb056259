#include "nodes/client/bulk_write.h"

#include <utility>

namespace tabletop::client {
namespace {

constexpr size_t kBatchWindow = 4096;  // How many changes are under way at once, if all goes well.

}  // namespace

BulkWrite::BulkWrite(Client& client, std::string_view table, Time deadline, std::vector<absl::Status>& statuses)
    : client_(client),
      table_(table),
      deadline_(deadline),
      statuses_(statuses),
      tries_(statuses.size()),
      courier_(client.endpoint(), client.awaited_, deadline) {}

BulkWrite::~BulkWrite() {
  for (size_t index = 0; index < tries_.size(); ++index) {
    if (tries_[index] != nullptr) End(index);
  }
}

Task<> BulkWrite::Run(std::vector<RowChange>& changes) {
  size_t window = kBatchWindow;
  for (size_t index = 0; index < changes.size(); ++index) {
    if (under_way_ >= window && !co_await Subside(window / 2, env_.Now() + client_.settings().request_timeout)) {
      window *= 2;  // Rows that are out of reach must not hold up the rest.
    }
    Begin(index, changes[index]);
  }
  co_await Subside(0);
}

void BulkWrite::Begin(size_t index, RowChange& change) {
  ++under_way_;
  const Locator::Route* route = client_.locator_.Cached(table_, {change.row});
  const ByteCount size = codec::Measure(change);
  const bool ordinary = size <= Courier::kFullLoad && ValidateRowKey(change.row).ok();
  if (route == nullptr || !ordinary || env_.Now() >= deadline_) return pursuits_.Spawn(Pursue(index, change));

  FirstTry& first = *(tries_[index] = std::make_unique<FirstTry>());
  first.route = *route;
  first.request.table = route->table;
  first.request.principal = client_.principal();
  first.request.id = {client_.id_, client_.IssueSequence()};
  first.request.change = std::move(change);
  courier_.Post(route->server, {first.request, size, client_.settings().request_timeout + TimeFor(size),
                                [this, index](Courier::Reply reply) { Hear(index, std::move(reply)); }});
}

void BulkWrite::Hear(size_t index, Courier::Reply reply) {
  if (reply.ok() && !reply->forgotten) return End(index);
  tries_[index]->reply = std::move(reply);
  pursuits_.Spawn(Pursue(index, tries_[index]->request.change));
}

Task<> BulkWrite::Pursue(size_t index, RowChange& change) {
  statuses_[index] =
      (co_await client_.MutateAnyTable(table_, std::move(change), deadline_, &courier_, tries_[index].get())).status();
  End(index);
}

void BulkWrite::End(size_t index) {
  if (const auto first = std::move(tries_[index])) client_.awaited_.erase(first->request.id.sequence);
  --under_way_;
  ended_.NotifyOne();
}

Task<bool> BulkWrite::Subside(size_t most, Time limit) {
  while (under_way_ > most) {
    if (!co_await ended_.Next(limit)) co_return false;
  }
  co_return true;
}

}  // namespace tabletop::client
