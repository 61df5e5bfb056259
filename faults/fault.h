#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/random.h"
#include "faults/target.h"

namespace tabletop::faults {

// A duration, or a range to draw one from: "2m", "1h..6h".
struct Span {
  Duration least{};
  Duration most = least;

  Duration Draw(Random& random) const { return random.Between(least, most); }
  bool operator==(const Span&) const = default;
};

// One [[fault]] table of a scenario. To read one: Make, then Set for each other key, then Review.
struct Fault {
  struct Entry {
    std::string_view key;
    std::string value;
    bool quoted = true;  // Else a number or a boolean.
  };
  struct Objection {
    std::string_view key;  // The one to blame, which the table may not have given.
    std::string reason;
  };

  std::string name;  // Seeds its random stream.
  std::string kind;
  Target target{{{}}};  // "machine:random"
  int64_t site = 0;     // Whose machines those are. Each site has an injector, to which its own faults come with 0.

  // When it strikes, counted from the start of the faults: once at `at`, or from then on by `every` or by `on`.
  Span at;
  std::optional<Duration> every;  // The mean gap between random arrivals.
  std::string on;                 // An event's name (triggers.h).
  int64_t skip = 0;               // How many of those events pass before one counts.
  Span after;                     // From the event to the strike.
  std::optional<int64_t> times;   // The most strikes. Left out, that is one for `on` and no limit for `every`.

  // How each strike unfolds.
  std::optional<Span> lasts;     // The key `for`. Left out, until the faults are lifted; but a crash ends at once.
  std::optional<Duration> roll;  // Its machines are struck one after another, this far apart.
  std::optional<Duration> flap;  // While it lasts it comes and goes, for about this long each way.
  bool keep_budget = false;      // Damage that would exceed the fault budget is skipped.

  // The kinds' own keys. Each kind uses only those that it lists (kind.h).
  std::string process;  // Empty for all.
  Duration warning{};
  Target peer;  // Empty for the rest of the cluster.
  std::string direction;
  double rate = 0;
  Duration delay{};
  double factor = 1;
  Duration by{};
  std::string wrong;

  // A fault with its kind's defaults.
  static absl::StatusOr<Fault> Make(std::string_view kind);
  // Sets any key but `kind` from text; give a list of targets with commas between. The error names the key.
  absl::Status Set(std::string_view key, std::string_view text);
  // What is wrong with the keys taken together, or with the targets in this topology.
  std::optional<Objection> Review(const sim::Topology& topology) const;
  // The keys that spell it out, `kind` among them, in the order in which to write them.
  std::vector<Entry> Entries() const;

  bool operator==(const Fault&) const = default;
};

// Gives each fault that has no name the one that it runs under: its kind and its place in the list, "crash-2".
void NameFaults(std::vector<Fault>& faults);

}  // namespace tabletop::faults
