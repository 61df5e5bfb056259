#include "engine/storage/filter_stages.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

namespace tabletop::storage::stages {
namespace {

// Drops the cell, and those that follow it up to `place`.
Place DropUntil(Copies& copies, const Place& place) {
  copies.clear();
  return place;
}

class RowStage final : public Stage {
 public:
  explicit RowStage(Test test) : test_(std::move(test)) {}

  void StartRow(std::string_view row) override { passes_ = test_(row); }
  Place Apply(const LiveCell&, Copies& copies, Copies&) override {
    return passes_ ? Place{} : DropUntil(copies, kRowEnd);
  }

 private:
  Test test_;
  bool passes_ = false;
};

class FamilyStage final : public Stage {
 public:
  explicit FamilyStage(FamilySet families) : families_(std::move(families)) {}

  Place Apply(const LiveCell& cell, Copies& copies, Copies&) override {
    const FamilyId next = families_.From(cell.family->id);
    return next == cell.family->id ? Place{} : DropUntil(copies, {next});
  }
  Reach ReachOf(FamilyId family) const override { return {.pass = families_.Contains(family)}; }

 private:
  FamilySet families_;
};

class QualifierStage final : public Stage {
 public:
  explicit QualifierStage(Test test) : test_(std::move(test)) {}

  Place Apply(const LiveCell& cell, Copies& copies, Copies&) override {
    return test_(cell.qualifier) ? Place{} : DropUntil(copies, cell.AfterColumn());
  }

 private:
  Test test_;
};

class OneQualifierStage final : public Stage {
 public:
  explicit OneQualifierStage(std::string_view qualifier) : qualifier_(qualifier) {}

  Place Apply(const LiveCell& cell, Copies& copies, Copies&) override {
    if (cell.qualifier == qualifier_) return {};
    const FamilyId family = cell.family->id;
    return DropUntil(copies, cell.qualifier < qualifier_ ? Place{family, qualifier_} : Place{family.Next()});
  }

 private:
  std::string_view qualifier_;
};

class ColumnStage final : public Stage {
 public:
  ColumnStage(FamilyId family, const ByteRange& qualifiers) : family_(family), qualifiers_(qualifiers) {}

  Place Apply(const LiveCell& cell, Copies& copies, Copies&) override {
    const Place start{family_, qualifiers_.start, qualifiers_.start_open ? kPastOldest : kNewest};
    if (cell.BeforeColumn() < start) return DropUntil(copies, start);
    if (cell.family->id != family_ || qualifiers_.EndsBefore(cell.qualifier)) return DropUntil(copies, kRowEnd);
    return {};
  }
  Reach ReachOf(FamilyId family) const override { return {.pass = family == family_}; }

 private:
  FamilyId family_;
  const ByteRange& qualifiers_;
};

class TimestampStage final : public Stage {
 public:
  explicit TimestampStage(TimeRange range) : range_(range) {}

  Place Apply(const LiveCell& cell, Copies& copies, Copies&) override {
    if (range_.Contains(cell.timestamp)) return {};
    return DropUntil(copies, cell.timestamp < range_.start ? cell.AfterColumn() : cell.InColumn(range_.end - 1));
  }

 private:
  TimeRange range_;
};

class ValueStage final : public Stage {
 public:
  explicit ValueStage(Test test) : test_(std::move(test)), empty_passes_(test_("")) {}

  Place Apply(const LiveCell& cell, Copies& copies, Copies&) override {
    const bool value_passes = test_(cell.value);
    const auto fails = [&](const Copy& copy) { return !(copy.stripped ? empty_passes_ : value_passes); };
    copies.erase(std::remove_if(copies.begin(), copies.end(), fails), copies.end());
    return {};
  }

 private:
  Test test_;
  bool empty_passes_;
};

class RowSliceStage final : public Stage {
 public:
  RowSliceStage(uint64_t first, uint64_t end) : first_(first), end_(end) {}

  void StartPass() override { seen_ = 0; }
  Place Apply(const LiveCell&, Copies& copies, Copies&) override {
    const uint64_t before = std::exchange(seen_, seen_ + copies.size());
    copies.resize(std::clamp(end_, before, seen_) - before);
    copies.erase(copies.begin(), copies.begin() + (std::clamp(first_, before, seen_) - before));
    return seen_ >= end_ ? kRowEnd : Place{};
  }
  Reach ReachOf(FamilyId) const override { return {.affect = true}; }
  bool counts() const override { return true; }

 private:
  uint64_t first_;
  uint64_t end_;
  uint64_t seen_ = 0;
};

class ColumnLimitStage final : public Stage {
 public:
  explicit ColumnLimitStage(uint64_t limit) : limit_(limit) {}

  void StartPass() override { family_ = {}; }
  Place Apply(const LiveCell& cell, Copies& copies, Copies&) override {
    if (cell.family->id != family_ || cell.qualifier != qualifier_) {
      family_ = cell.family->id;
      qualifier_ = cell.qualifier;
      left_ = limit_;
    }
    copies.resize(std::min<uint64_t>(copies.size(), left_));
    left_ -= copies.size();
    return left_ == 0 ? cell.AfterColumn() : Place{};
  }
  bool counts_versions() const override { return true; }

 private:
  uint64_t limit_;
  FamilyId family_;
  std::string qualifier_;
  uint64_t left_ = 0;
};

class AlterStage final : public Stage {
 public:
  explicit AlterStage(std::function<void(Copy&)> change) : change_(std::move(change)) {}

  Place Apply(const LiveCell&, Copies& copies, Copies&) override {
    for (Copy& copy : copies) change_(copy);
    return {};
  }

 private:
  std::function<void(Copy&)> change_;
};

class SinkStage final : public Stage {
 public:
  Place Apply(const LiveCell&, Copies& copies, Copies& sunk) override {
    sunk.insert(sunk.end(), copies.begin(), copies.end());
    return DropUntil(copies, {});
  }
  Reach ReachOf(FamilyId) const override { return {.pass = false, .affect = true}; }
  bool sinks() const override { return true; }
};

class CompoundStage : public Stage {
 public:
  explicit CompoundStage(std::vector<Pointer> members)
      : members_(std::move(members)),
        counts_(std::ranges::any_of(members_, &Stage::counts)),
        counts_versions_(std::ranges::any_of(members_, &Stage::counts_versions)),
        sinks_(std::ranges::any_of(members_, &Stage::sinks)) {}

  void StartRow(std::string_view row) override {
    for (const Pointer& member : members_) member->StartRow(row);
  }
  void StartPass() override {
    for (const Pointer& member : members_) member->StartPass();
  }
  Verdict* Undecided() override {
    for (const Pointer& member : members_) {
      if (Verdict* verdict = member->Undecided()) return verdict;
    }
    return nullptr;
  }
  bool counts() const override { return counts_; }
  bool counts_versions() const override { return counts_versions_; }
  bool sinks() const override { return sinks_; }

 protected:
  const std::vector<Pointer>& members() const { return members_; }

 private:
  std::vector<Pointer> members_;
  bool counts_;
  bool counts_versions_;
  bool sinks_;
};

class ChainStage final : public CompoundStage {
 public:
  using CompoundStage::CompoundStage;

  // Those after a member that is not decided would get the wrong input, so they sit this pass out.
  void StartPass() override {
    CompoundStage::StartPass();
    const auto undecided = std::ranges::find_if(members(), &Stage::Undecided);
    last_in_pass_ = undecided == members().end() ? nullptr : undecided->get();
  }

  // Cells that one member has no use for still matter to an earlier one that sinks them, and, if the row has more to
  // give, to one that counts them. So it is with a column, and one that counts its versions.
  Place Apply(const LiveCell& cell, Copies& copies, Copies& sunk) override {
    Place wanted;
    bool counted = false;
    bool versions_counted = false;
    bool sinking = false;
    for (const Pointer& member : members()) {
      const Place place = member->Apply(cell, copies, sunk);
      const bool miscounts = counted ? place != kRowEnd : versions_counted && place < cell.AfterColumn();
      if (!sinking && !miscounts) wanted = std::max(wanted, place);
      if (member.get() == last_in_pass_) copies.clear();
      if (copies.empty()) break;
      counted |= member->counts();
      versions_counted |= member->counts_versions();
      sinking |= member->sinks();
    }
    return wanted;
  }

  Reach ReachOf(FamilyId family) const override {
    Reach whole;
    for (const Pointer& member : members()) {
      const Reach reach = member->ReachOf(family);
      whole = {reach.pass, whole.affect || reach.affect};
      if (!whole.pass) break;
    }
    return whole;
  }

 private:
  const Stage* last_in_pass_ = nullptr;
};

// A member that has no use for the next columns sleeps through them, so a list of columns costs no more for each cell
// than a single one does.
class InterleaveStage final : public CompoundStage {
 public:
  using CompoundStage::CompoundStage;

  void StartPass() override {
    CompoundStage::StartPass();
    awake_.resize(members().size());
    std::iota(awake_.begin(), awake_.end(), 0);
    asleep_.clear();
  }

  Place Apply(const LiveCell& cell, Copies& copies, Copies& sunk) override {
    Wake(cell);
    const Copies input = std::exchange(copies, {});
    Place wanted = kRowEnd;
    size_t still_awake = 0;
    for (const size_t member : awake_) {
      Copies output = input;
      const Place place = members()[member]->Apply(cell, output, sunk);
      copies.insert(copies.end(), output.begin(), output.end());
      if (place <= cell.AfterColumn()) {
        wanted = std::min(wanted, place);
        awake_[still_awake++] = member;
      } else if (place != kRowEnd) {
        asleep_.emplace_back(place, member);
        std::ranges::push_heap(asleep_, std::greater());
      }
    }
    awake_.resize(still_awake);
    return asleep_.empty() ? wanted : std::min(wanted, asleep_.front().first);
  }

  Reach ReachOf(FamilyId family) const override {
    Reach whole{.pass = false};
    for (const Pointer& member : members()) {
      const Reach reach = member->ReachOf(family);
      whole = {whole.pass || reach.pass, whole.affect || reach.affect};
    }
    return whole;
  }

 private:
  void Wake(const LiveCell& cell) {
    const size_t before = awake_.size();
    for (; !asleep_.empty() && asleep_.front().first < cell.AfterColumn(); asleep_.pop_back()) {
      awake_.push_back(asleep_.front().second);
      std::ranges::pop_heap(asleep_, std::greater());
    }
    if (awake_.size() > before) std::ranges::sort(awake_);
  }

  std::vector<size_t> awake_;                     // Ascending, which is the order of their output.
  std::vector<std::pair<Place, size_t>> asleep_;  // A heap, by the place at which each wakes.
};

// Until it is decided it runs only its predicate, and outputs nothing.
class ConditionalStage final : public CompoundStage {
 public:
  using CompoundStage::CompoundStage;

  void StartRow(std::string_view row) override {
    verdict_ = {};
    CompoundStage::StartRow(row);
  }

  // In a pass that decides another, this one's input may have been incomplete.
  void StartPass() override {
    if (!verdict_.decided) verdict_.holds = false;
    CompoundStage::StartPass();
  }

  Verdict* Undecided() override {
    if (verdict_.decided) return arm().Undecided();
    Verdict* inner = predicate().Undecided();
    return inner != nullptr ? inner : &verdict_;
  }

  Place Apply(const LiveCell& cell, Copies& copies, Copies& sunk) override {
    if (verdict_.decided) return arm().Apply(cell, copies, sunk);
    const Place wanted = predicate().Apply(cell, copies, sunk);
    verdict_.holds |= !copies.empty();
    return DropUntil(copies, wanted);
  }

  Reach ReachOf(FamilyId family) const override {
    const Reach test = predicate().ReachOf(family);
    const Reach first = members()[1]->ReachOf(family);
    const Reach second = members()[2]->ReachOf(family);
    return {first.pass || second.pass, test.pass || test.affect || first.affect || second.affect};
  }

 private:
  Stage& predicate() const { return *members()[0]; }
  Stage& arm() const { return *members()[verdict_.holds ? 1 : 2]; }

  Verdict verdict_;
};

}  // namespace

Pointer Rows(Test key_test) { return std::make_unique<RowStage>(std::move(key_test)); }
Pointer Families(FamilySet families) { return std::make_unique<FamilyStage>(std::move(families)); }
Pointer Qualifiers(Test test) { return std::make_unique<QualifierStage>(std::move(test)); }
Pointer Qualifier(std::string_view qualifier) { return std::make_unique<OneQualifierStage>(qualifier); }
Pointer Columns(FamilyId family, const ByteRange& qualifiers) {
  return std::make_unique<ColumnStage>(family, qualifiers);
}
Pointer Timestamps(TimeRange range) { return std::make_unique<TimestampStage>(range); }
Pointer Values(Test test) { return std::make_unique<ValueStage>(std::move(test)); }
Pointer RowSlice(uint64_t first, uint64_t end) { return std::make_unique<RowSliceStage>(first, end); }
Pointer ColumnLimit(uint64_t limit) { return std::make_unique<ColumnLimitStage>(limit); }
Pointer Alter(std::function<void(Copy&)> change) { return std::make_unique<AlterStage>(std::move(change)); }
Pointer Sink() { return std::make_unique<SinkStage>(); }
Pointer Chain(std::vector<Pointer> members) { return std::make_unique<ChainStage>(std::move(members)); }
Pointer Interleave(std::vector<Pointer> members) { return std::make_unique<InterleaveStage>(std::move(members)); }
Pointer Conditional(std::vector<Pointer> members) { return std::make_unique<ConditionalStage>(std::move(members)); }

}  // namespace tabletop::storage::stages
