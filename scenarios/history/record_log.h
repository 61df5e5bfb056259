#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/history/operation.h"

namespace tabletop::history {

// Follows one file of records. All its readers must give the same records in the same order: each that was
// acknowledged, once, after all that had been acknowledged when its append began; each of unknown outcome at most
// once; and no other. Its memory grows with the records.
class RecordLog {
 public:
  // Takes the file's operations in the order of their ends. Both say what is wrong, or nothing.
  std::string Add(const Operation& operation);
  std::string Conclude() const;

 private:
  struct Record {
    std::string label;
    std::optional<Duration> started;  // Known once its append has ended.
    bool failed = false;
    std::optional<int64_t> place;  // Known once it has been read.
    Duration read_by{};
  };
  struct Receipt {
    const Record* record = nullptr;
    Duration at{};
    const Record* furthest = nullptr;  // Of it and the records that were acknowledged before it.
  };

  Record& Named(std::string_view label);
  std::string AddAppend(const Operation& append);
  std::string AddRead(const Operation& read);
  std::string Review(const Record& record);
  const Record* FindBeyond(int64_t count, Duration before);

  absl::node_hash_map<std::string, Record> records_;
  std::vector<Record*> order_;
  std::vector<Receipt> receipts_;
  size_t placed_ = 0;  // How many receipts have their `furthest`.
};

}  // namespace tabletop::history
