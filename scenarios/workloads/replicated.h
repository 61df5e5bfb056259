// The workload that writes one table at two sites. Its rows are not linearizable, so the history has only whether each
// call succeeded. What it wrote and saw, it tells in these events, for the check `convergence`.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "engine/model/mutation.h"
#include "scenarios/workloads/workload.h"

namespace tabletop::workloads {

class Replicated : public Workload {
 public:
  static constexpr std::string_view kKind = "replicated";

  // Each change ends by writing a new column of this family, named by its label. That shows whether it took
  // effect, and the cell's timestamp is the time of its stamp.
  static constexpr const char* kJournal = "journal";

  Replicated() { options.clients = 4; }

  std::vector<Setting> List() override;
  void Randomize(Random& random, Duration duration, int64_t operations) override;
  std::vector<Family> Families() const override;
  Task<absl::Status> SetUp(Actor& actor) const override;
  Task<> Step(Actor& actor) const override;
  absl::StatusOr<history::Value> ValueOf(const Row& /*row*/) const override { return history::Value(); }

  Duration pair_at{};            // When replication starts.
  Duration retention = 7 * 24h;  // See client::Peer.
};

struct ChangeBegan {
  static constexpr std::string_view kName = "replicated.change-began";
  std::string table;
  std::string label;
  RowChange change;
  TT_FIELDS(table, label, change);
};

struct ChangeAcknowledged {
  static constexpr std::string_view kName = "replicated.change-acknowledged";
  std::string table;
  std::string row;
  std::string label;
  ChangeResult result;
  TT_FIELDS(table, row, label, result);
};

struct JournalRead {
  static constexpr std::string_view kName = "replicated.journal-read";
  std::string table;
  std::string row;
  std::map<std::string, Timestamp> stamps;  // By label.
  TT_FIELDS(table, row, stamps);
};

}  // namespace tabletop::workloads
