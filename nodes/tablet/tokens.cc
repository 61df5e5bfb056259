#include "nodes/tablet/tokens.h"

#include <algorithm>

#include "engine/runtime/hash.h"

namespace tabletop::tablet {
namespace {

constexpr uint64_t kTokenMicros = kTokenLife / 1us;
constexpr uint64_t kSweepMicros = 10s / 1us;

}  // namespace

uint64_t Tokens::KeyOf(const RowChange& change) {
  return change.token.empty() ? 0 : std::max<uint64_t>(1, Checksum(change.token, Checksum(change.row)));
}

bool Tokens::Remembers(uint64_t key, uint64_t now) const {
  const auto found = used_.find(key);
  return found != used_.end() && now <= found->second + kTokenMicros;
}

void Tokens::Add(uint64_t key, uint64_t now) {
  uint64_t& used = used_[key];
  used = std::max(used, now);
}

bool Tokens::MakeRoom(uint64_t now) {
  if (!used_.empty() && now >= swept_ + kSweepMicros) {
    absl::erase_if(used_, [now](const auto& token) { return now > token.second + kTokenMicros; });
    swept_ = now;
  }
  return used_.size() < kMaxTokens;
}

void Tokens::Merge(const Tokens& other) {
  for (const auto& [key, used] : other.used_) Add(key, used);
}

}  // namespace tabletop::tablet
