// What clients asked of rows, and what they were told.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/runtime/units.h"

namespace tabletop::history {

// What a row holds. It starts as null.
using Value = std::optional<std::string>;

enum class Kind : uint8_t {
  kRead,           // Saw `value`.
  kWrite,          // Stored `value`; null deletes.
  kCompareAndSet,  // Stored `value` if the row held `expected`; `matched` says whether it did.
  kIncrement,      // Added `value`, a decimal number, and gave the sum as `result`. Null counts as 0.
  kAppend,         // Added `value` to the end, and gave the whole as `result`. Null counts as empty.
  kScan,           // Read a range of rows, and saw `value` in this one.
  // The row of these two is a file of records, and has no value.
  kRecordAppend,  // Added the record `value`.
  kRecordRead,    // Read on from record number `from` to the end, and got the records that `value` lists.
};

// Follows each record in a list of them.
inline constexpr char kRecordSeparator = ';';

enum class Outcome : uint8_t {
  kOk,
  kFailed,   // It surely had no effect.
  kUnknown,  // It may take effect at any later time, or never.
};

// Why a run made an operation.
enum class Purpose : uint8_t { kLoad, kPreload, kProbe, kReadBack };

struct Operation {
  int64_t client = 0;
  Kind kind = Kind::kRead;
  std::string row;
  Value value;
  Value expected;
  Value result;
  bool matched = false;
  int64_t from = 0;
  Duration start{};  // True time, which no machine's clock can bend.
  Duration end{};    // For an unknown outcome, when its client gave up.
  Outcome outcome = Outcome::kUnknown;

  // History files do not hold these.
  Purpose purpose = Purpose::kLoad;
  std::string error;  // Why the outcome is not ok.
  std::string flaw;   // What its workload found wrong with the answer.
  int64_t line = 0;   // Where it is, if it came from a file.

  bool IsRead() const { return kind == Kind::kRead || kind == Kind::kScan || kind == Kind::kRecordRead; }
  bool IsOnRecords() const { return kind == Kind::kRecordAppend || kind == Kind::kRecordRead; }
  // Whether what it stores derives from what it finds, and so is given by `result`.
  bool IsDerived() const { return kind == Kind::kIncrement || kind == Kind::kAppend; }
};

// Hears of each operation twice, in order of time. Begin gives only its client, row, start and purpose.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void Begin(const Operation& /*operation*/) {}
  virtual void Finish(const Operation& /*operation*/) {}
};

inline constexpr std::string_view kKindNames[] = {"read",   "write", "compare-and-set", "increment",
                                                  "append", "scan",  "record-append",   "record-read"};
inline constexpr std::string_view kOutcomeNames[] = {"ok", "failed", "unknown"};

constexpr std::string_view NameOf(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }
constexpr std::string_view NameOf(Outcome outcome) { return kOutcomeNames[static_cast<size_t>(outcome)]; }

// A canonical decimal number of at most 18 digits, which is what increments work on.
std::optional<int64_t> AsNumber(std::string_view text);

// For people: quoted, and cut short if it is long.
std::string Summarize(const Value& value);
// For people: `client 3's write of "a" [10ns, 20ns]`.
std::string Summarize(const Operation& operation);

}  // namespace tabletop::history
