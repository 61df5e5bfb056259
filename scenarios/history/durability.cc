#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "scenarios/history/judge.h"
#include "scenarios/history/step.h"
#include "scenarios/history/unread_rows.h"

namespace tabletop::history {
namespace {

// The read-back finds, in each row, a write that no acknowledged one had replaced. This is weaker than linearizability,
// but needs no search, and tells data that is gone from data that was once stale.
class Durability : public Judge {
  struct Acknowledged {
    Value value;
    Duration end;
  };
  struct Written {
    absl::InlinedVector<Acknowledged, 1> latest;  // Those that no other started after.
    std::vector<Token> unknown;                   // What the writes of unknown outcome would leave.
    bool open_ended = false;                      // One of those was an increment or an append.

    bool Explains(const Value& value) const {
      return latest.empty() || std::ranges::count(latest, value, &Acknowledged::value) > 0 ||
             std::ranges::count(unknown, TokenOf(value)) > 0 || (open_ended && value);
    }
  };

  void Begin(const Operation& operation) override { unread_.Begin(operation); }

  void Finish(const Operation& operation) override {
    unread_.Finish(operation);
    const bool ok = operation.outcome == Outcome::kOk;
    if (operation.IsRead()) {
      if (ok && operation.purpose == Purpose::kReadBack) Verify(operation);
      return;
    }
    const bool derived = operation.IsDerived();
    if (operation.outcome == Outcome::kUnknown) {
      Written& row = rows_[operation.row];
      if (derived) {
        row.open_ended = true;
      } else {
        row.unknown.push_back(TokenOf(operation.value));
      }
    } else if (ok && (operation.kind != Kind::kCompareAndSet || operation.matched)) {
      auto& latest = rows_[operation.row].latest;
      latest.erase(latest.begin(), std::ranges::lower_bound(latest, operation.start, {}, &Acknowledged::end));
      latest.push_back({derived ? operation.result : operation.value, operation.end});
    }
  }

  // What a file of records must hold is for the judge of records to say.
  void Verify(const Operation& read) {
    const auto row = rows_.extract(read.row);
    if (!row || read.IsOnRecords() || row.mapped().Explains(read.value) || ++lost_ > kMostNamed) return;
    const Acknowledged& last = row.mapped().latest.back();
    named_ += fmt::format("\n  row {} holds {}, but {} was acknowledged at {:.3f}s", Quote(read.row),
                          Summarize(read.value), Summarize(last.value), Seconds(last.end));
  }

  void Conclude() override {
    const auto unread = std::ranges::count_if(rows_, [](const auto& row) { return !row.second.latest.empty(); });
    if (lost_ > 0) {
      Fail(fmt::format("acknowledged writes are gone from {} of the rows:{}", lost_, named_));
    } else if (unread > 0) {
      Fail(fmt::format("acknowledged writes could not be read back from {} of the rows, among these:{}", unread,
                       unread_.Describe()));
    }
  }

  static constexpr int64_t kMostNamed = 5;

  absl::flat_hash_map<std::string, Written> rows_;  // Until they are read back.
  UnreadRows unread_;
  int64_t lost_ = 0;
  std::string named_;
};

}  // namespace

std::unique_ptr<Judge> NewDurability() { return std::make_unique<Durability>(); }

}  // namespace tabletop::history
