#include "engine/model/mutation.h"

#include <fmt/format.h>

namespace tabletop {
namespace {

absl::Status CheckSize(std::string_view what, ByteCount size, ByteCount limit) {
  if (size <= limit) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} has {} bytes; the limit is {}", what, size, FormatBytes(limit)));
}

absl::Status AtPlace(std::string_view place, const absl::Status& status) {
  return {status.code(), fmt::format("{}: {}", place, MessageOf(status))};
}

// Checks mutations one by one, and adds up their size.
class MutationChecker {
 public:
  explicit MutationChecker(const Schema& schema) : schema_(schema) {}

  absl::Status operator()(const SetCell& set) {
    if (set.timestamp < kServerTime) {
      return absl::InvalidArgumentError(
          fmt::format("timestamp {} is negative; give 0 or more, or -1 for the server's clock", set.timestamp));
    }
    return Write(set.family, set.qualifier, set.value);
  }
  absl::Status operator()(const DeleteCells& cells) {
    const auto [start, end] = cells.range;
    if (start < 0 || (end != 0 && end <= start)) {
      return absl::InvalidArgumentError(fmt::format(
          "time range [{}, {}) is negative or empty; give 0 <= start < end, or an end of 0 for no bound", start, end));
    }
    return Column(cells.family, cells.qualifier, "");
  }
  absl::Status operator()(const DeleteFamily& family) { return Column(family.family, "", ""); }
  absl::Status operator()(const DeleteRow&) const { return absl::OkStatus(); }
  absl::Status operator()(const Increment& increment) { return Write(increment.family, increment.qualifier, ""); }
  absl::Status operator()(const Append& append) { return Write(append.family, append.qualifier, append.suffix); }
  absl::Status operator()(const AddToCell& add) { return Fold(add.family, add.qualifier, add.timestamp); }
  absl::Status operator()(const MergeToCell& merge) {
    if (const auto state = DecodeCounter(merge.state); !merge.state.empty() && !state.ok()) {
      return absl::InvalidArgumentError(
          fmt::format("the state has {} bytes; give the 8 that a read of such a cell gives", merge.state.size()));
    }
    return Fold(merge.family, merge.qualifier, merge.timestamp);
  }

  absl::Status Column(std::string_view family, std::string_view qualifier, std::string_view value) {
    RETURN_IF_ERROR(schema_.Require(family).status());
    RETURN_IF_ERROR(CheckSize("the qualifier", qualifier.size(), kMaxQualifierSize));
    RETURN_IF_ERROR(CheckSize("the value", value.size(), kMaxValueSize));
    size_ += qualifier.size() + value.size();
    return CheckSize("the change so far", size_, kMaxChangeSize);
  }

 private:
  absl::Status Write(std::string_view family, std::string_view qualifier, std::string_view value) {
    RETURN_IF_ERROR(Column(family, qualifier, value));
    if (schema_.Find(family)->aggregate == Aggregate::kNone) return absl::OkStatus();
    return absl::InvalidArgumentError(
        fmt::format("column family \"{}\" is an aggregate; write to it with AddToCell or MergeToCell", family));
  }

  absl::Status Fold(std::string_view family, std::string_view qualifier, Timestamp timestamp) {
    RETURN_IF_ERROR(Column(family, qualifier, ""));
    if (timestamp < 0) {
      return absl::InvalidArgumentError(
          fmt::format("timestamp {} is negative; give that of the cell to add to, 0 or more", timestamp));
    }
    if (schema_.Find(family)->aggregate != Aggregate::kNone) return absl::OkStatus();
    return absl::InvalidArgumentError(
        fmt::format("column family \"{}\" is not an aggregate; use Increment, or a sum, min or max family", family));
  }

  const Schema& schema_;
  ByteCount size_ = 0;
};

absl::Status CheckList(std::string_view name, const std::vector<Mutation>& list, const Schema& schema) {
  if (list.size() > kMaxMutations) {
    return absl::InvalidArgumentError(
        fmt::format("{}: there are {}, and the limit is {}; use several changes", name, list.size(), kMaxMutations));
  }
  MutationChecker checker(schema);
  for (size_t index = 0; index < list.size(); ++index) {
    const absl::Status status = std::visit(checker, list[index]);
    if (!status.ok()) return AtPlace(fmt::format("{}[{}]", name, index), status);
  }
  return absl::OkStatus();
}

}  // namespace

bool Condition::Holds(const Row& row) const {
  const Cell* newest = row.Find(family, qualifier);
  return newest == nullptr ? !equals : equals == newest->value;
}

absl::Status ValidateRowKey(std::string_view key, ByteCount max_size) {
  if (key.empty()) return absl::InvalidArgumentError("Row keys must be non-empty");
  return CheckSize("the row key", key.size(), max_size);
}

absl::Status Validate(const RowChange& change, const Schema& schema, ByteCount max_key_size) {
  RETURN_IF_ERROR(ValidateRowKey(change.row, max_key_size));
  if (change.mutations.empty() && change.otherwise.empty()) return absl::InvalidArgumentError("No mutations provided");
  if (change.granularity.value_or(1) < 1) return absl::InvalidArgumentError("the granularity must be 1 or more");
  if (change.predicate) {
    if (change.condition) return absl::InvalidArgumentError("the change has a condition and a predicate; give one");
    if (const absl::Status status = Validate(*change.predicate, schema); !status.ok()) {
      return AtPlace("predicate", status);
    }
  } else if (const auto& condition = change.condition) {
    const std::string_view value = condition->equals ? *condition->equals : std::string_view();
    const absl::Status status = MutationChecker(schema).Column(condition->family, condition->qualifier, value);
    if (!status.ok()) return AtPlace("condition", status);
  } else if (!change.otherwise.empty()) {
    return absl::InvalidArgumentError("otherwise: these would never apply; add a condition, or leave them out");
  }
  RETURN_IF_ERROR(CheckList("mutations", change.mutations, schema));
  return CheckList("otherwise", change.otherwise, schema);
}

}  // namespace tabletop
