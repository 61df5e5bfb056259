#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/row.h"
#include "engine/runtime/random.h"
#include "engine/runtime/setting.h"
#include "engine/runtime/task.h"
#include "faults/services.h"
#include "scenarios/history/operation.h"

namespace tabletop::workloads {

class Actor;
using faults::Service;

// The one column that a row has by default.
inline constexpr const char* kFamily = "data";
inline constexpr const char* kColumn = "value";

// The keys that every [[workload]] has.
struct Options {
  int64_t clients = 16;
  std::string rate = "200";  // Operations a second over all clients, or "max".
  Duration deadline = 30s;
  int64_t rows = 1000;
  ByteCount value_size = 100;
  std::string placement = "outside";
  int64_t tablets = 4;           // How many its table starts with.
  bool preload = false;          // Whether every row is written before the run starts.
  std::string keys = "uniform";  // How rows are picked.
  double deletes = 0;            // The share of changes that delete their row.
  std::string groups;            // Its table's locality groups (groups.h).

  // The mean time from one operation of a client to its next; zero for "max". The rate must be valid.
  Duration Pace() const;
};

// What one kind of client does, on a table of its own: a real one, or a set of files that stand for rows. It holds only
// its keys: a run does not change it.
class Workload {
 public:
  virtual ~Workload() = default;

  // Its keys, but for `kind`. After setting them, call Validate.
  virtual std::vector<Setting> List();
  // The message starts with the key at fault.
  virtual absl::Status Validate() const;
  // Picks unusual but workable values, for a run that lasts `duration` and should make about `operations`.
  virtual void Randomize(Random& random, Duration duration, int64_t operations);

  // Makes one client's next operation, or next few.
  virtual Task<> Step(Actor& actor) const = 0;

  // The one that its clients call. A workload on another than tables overrides SetUp, Read and Preload.
  virtual Service service() const { return Service::kTables; }
  // Creates the table, and waits until all of it is served. After an error it is called again.
  virtual Task<absl::Status> SetUp(Actor& actor) const;
  // Reads the whole of a row, with one operation, for a probe or the read-back.
  virtual Task<> Read(Actor& actor, int64_t row) const;
  // Comes after the read-back, and complains of anything else that is amiss.
  virtual Task<> Review(Actor& /*actor*/) const { co_return; }

  // The table's families. By default there is one, which keeps one version.
  virtual std::vector<Family> Families() const;
  // Those families, in the groups that the options give.
  absl::StatusOr<Schema> MakeSchema() const;
  // The key of each row in [0, options.rows). Keys rise with their numbers.
  virtual std::string KeyOf(int64_t row) const;
  // The whole of a row that was read, as the one value that its history follows. It has no cells if it does not exist.
  // An error says why no run of this workload could have left the row so. By default a row has one cell, and
  // its value is that cell's label (label.h).
  virtual absl::StatusOr<history::Value> ValueOf(const Row& row) const;
  // The same, from only the cell that an increment or append wrote.
  virtual absl::StatusOr<history::Value> ValueOfResult(const Row& row) const { return ValueOf(row); }
  // Whether Preload is called for the row.
  virtual bool IsPreloaded(int64_t /*row*/) const { return options.preload; }
  // Gives a row its first value, with one operation.
  virtual Task<> Preload(Actor& actor, int64_t row) const;

  std::string_view kind() const { return kind_; }
  std::unique_ptr<Workload> Clone();

  Options options;

 private:
  friend absl::StatusOr<std::unique_ptr<Workload>> Make(std::string_view kind);
  std::string_view kind_;
};

// Names the tables of a scenario's workloads, in their order: "register", "counter", "register.2".
class TableNamer {
 public:
  std::string Next(const Workload& workload);

 private:
  std::map<std::string_view, int> uses_;  // By kind.
};

struct Kind {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Workload> (*make)();
};

template <typename T>
std::unique_ptr<Workload> New() {
  return std::make_unique<T>();
}

// Every kind. To add your own, before any scenario is read: `Kinds().push_back({"mine", "what it does", New<Mine>})`.
std::vector<Kind>& Kinds();

// A workload with its default keys. The error suggests a kind.
absl::StatusOr<std::unique_ptr<Workload>> Make(std::string_view kind);

}  // namespace tabletop::workloads
