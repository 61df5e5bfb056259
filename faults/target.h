#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/status.h"
#include "sim/topology.h"

namespace tabletop::faults {

enum class Role { kMaster, kLockLeader, kFileLeader, kRootTablet, kBusiestTablet };

// Which machines a fault strikes: all those that any of its terms names.
struct Target {
  enum class Form {
    kPdu,      // "pdu:1", "pdu:random"
    kRack,     // "rack:1", "rack:random"
    kMachine,  // "machine:1", "machine:random"
    kCount,    // "machines:40"
    kPercent,  // "machines:5%", rounded up
    kClients,  // "clients": the machines outside the cluster
    kAll,      // "all": the cluster's machines
    kRole,     // "role:master"
    kTrigger,  // "trigger": the machine whose event set the fault off
    kLink,     // "link": the one to the other site
  };

  struct Term {
    Form form = Form::kMachine;
    std::optional<uint32_t> number;  // Which one, or how many. Without it, one is drawn at each strike.
    double percent = 0;
    Role role = Role::kMaster;

    bool operator==(const Term&) const = default;
  };

  std::vector<Term> terms;

  // One term, or several with commas between.
  static absl::StatusOr<Target> Parse(std::string_view text);
  // In a form that Parse reads.
  std::string Format() const;
  // Whether all that it names exists.
  absl::Status Validate(const sim::Topology& topology) const;

  bool Has(Form form) const;
  bool operator==(const Target&) const = default;
};

}  // namespace tabletop::faults
