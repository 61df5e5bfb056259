// What a script has added up. Merging is exact, so a summary does not depend on how its rows were divided or ordered.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/script/exact_sum.h"

namespace tabletop::script {

enum class Kind { kSum, kTop, kHistogram };

// Names one tally. Calls that differ in any of these feed different tallies.
struct Heading {
  std::string name;
  std::optional<std::string> key;
  Kind kind = Kind::kSum;
  uint64_t places = 0;  // Of a top.
  double width = 0;     // Of a histogram's buckets.
  TT_FIELDS(name, key, kind, places, width);

  bool operator<(const Heading& other) const;
};

struct Leader {
  std::string item;
  Number weight;
  TT_FIELDS(item, weight);

  bool operator==(const Leader&) const = default;
};

// Its heading's kind says which member is in use.
struct Tally {
  ExactSum sum;
  std::vector<Leader> leaders;         // Heaviest first, and equals by their items' bytes.
  std::map<int64_t, int64_t> buckets;  // Bucket N counts the numbers from N widths up to N + 1.
  TT_FIELDS(sum, leaders, buckets);
};

struct Summary {
  // Each gives roughly how much memory the summary has grown by. That too adds up the same in any order.
  ByteCount Add(Heading heading, Number term);
  ByteCount Rank(Heading heading, Leader leader);
  ByteCount Count(Heading heading, int64_t bucket);
  ByteCount Merge(Summary other);

  // Of a `count` or `sum`; zero if nothing was added to it.
  Number Total(std::string name, std::optional<std::string> key = std::nullopt) const;

  // A line for each sum, leader and bucket. `spell` makes text of a name, key or item.
  std::vector<std::string> Lines(const std::function<std::string(std::string_view)>& spell) const;

  std::map<Heading, Tally> tallies;
  TT_FIELDS(tallies);
};

}  // namespace tabletop::script
