#include "engine/script/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "engine/script/script.h"

namespace tabletop::script {
namespace {

constexpr ByteCount kTallySize = 256;
// The most that it can be, so that it does not matter which leaders have been displaced.
constexpr ByteCount kLeaderSize = 64 + kMaxWordSize;
constexpr ByteCount kBucketSize = 64;

// Only leaders that are alike in every way tie.
bool Precedes(const Leader& a, const Leader& b) {
  static_assert(std::numeric_limits<long double>::digits >= 64, "so that it holds either kind of number exactly");
  const auto lightness = [](Number weight) { return std::visit([](auto x) { return -1.0L * x; }, weight); };
  return std::forward_as_tuple(lightness(a.weight), a.item, a.weight.index()) <
         std::forward_as_tuple(lightness(b.weight), b.item, b.weight.index());
}

void Admit(std::vector<Leader>& leaders, Leader leader, uint64_t places) {
  const auto place = std::ranges::upper_bound(leaders, leader, Precedes);
  leaders.insert(place, std::move(leader));
  if (leaders.size() > places) leaders.pop_back();
}

// Has `change` alter the heading's tally, and gives the growth.
ByteCount Amend(Summary& summary, Heading heading, auto change) {
  const ByteCount heading_size = kTallySize + heading.name.size() + (heading.key ? heading.key->size() : 0);
  const auto [entry, is_new] = summary.tallies.try_emplace(std::move(heading));
  Tally& tally = entry->second;
  const auto size = [&] { return tally.leaders.size() * kLeaderSize + tally.buckets.size() * kBucketSize; };
  const ByteCount before = size();
  change(tally, entry->first.places);
  return size() - before + (is_new ? heading_size : 0);
}

std::string TextOf(Number number) {
  return std::visit([](auto x) { return fmt::format("{}", x); }, number);
}

}  // namespace

bool Heading::operator<(const Heading& other) const {
  return std::forward_as_tuple(name, key, kind, places, std::bit_cast<uint64_t>(width)) <
         std::forward_as_tuple(other.name, other.key, other.kind, other.places, std::bit_cast<uint64_t>(other.width));
}

ByteCount Summary::Add(Heading heading, Number term) {
  return Amend(*this, std::move(heading), [&](Tally& tally, uint64_t) { tally.sum.Add(term); });
}

ByteCount Summary::Rank(Heading heading, Leader leader) {
  return Amend(*this, std::move(heading),
               [&](Tally& tally, uint64_t places) { Admit(tally.leaders, std::move(leader), places); });
}

ByteCount Summary::Count(Heading heading, int64_t bucket) {
  return Amend(*this, std::move(heading), [&](Tally& tally, uint64_t) { ++tally.buckets[bucket]; });
}

ByteCount Summary::Merge(Summary other) {
  ByteCount growth = 0;
  for (auto& [heading, part] : other.tallies) {
    growth += Amend(*this, heading, [&](Tally& tally, uint64_t places) {
      tally.sum.Add(part.sum);
      for (Leader& leader : part.leaders) Admit(tally.leaders, std::move(leader), places);
      for (const auto& [bucket, count] : part.buckets) tally.buckets[bucket] += count;
    });
  }
  return growth;
}

Number Summary::Total(std::string name, std::optional<std::string> key) const {
  const auto found = tallies.find({std::move(name), std::move(key)});
  return found == tallies.end() ? Number() : found->second.sum.Total();
}

std::vector<std::string> Summary::Lines(const std::function<std::string(std::string_view)>& spell) const {
  std::vector<std::string> lines;
  for (const auto& [heading, tally] : tallies) {
    const std::string title = spell(heading.name) + (heading.key ? "[" + spell(*heading.key) + "]" : "");
    if (heading.kind == Kind::kSum) lines.push_back(fmt::format("{} = {}", title, TextOf(tally.sum.Total())));
    for (size_t place = 1; const Leader& leader : tally.leaders) {
      lines.push_back(fmt::format("{} #{} {} = {}", title, place++, spell(leader.item), TextOf(leader.weight)));
    }
    for (const auto& [bucket, count] : tally.buckets) {
      const auto floor = static_cast<double>(bucket);
      lines.push_back(
          fmt::format("{} {:.15g}..{:.15g} = {}", title, floor * heading.width, (floor + 1) * heading.width, count));
    }
  }
  return lines;
}

}  // namespace tabletop::script
