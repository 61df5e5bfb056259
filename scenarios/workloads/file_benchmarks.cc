// The benchmarks of the GFS paper's section 6.1, but for appends, which `record-append` makes.
#include <fmt/core.h>

#include "scenarios/workloads/benchmark.h"
#include "scenarios/workloads/file_workload.h"

namespace tabletop::workloads {
namespace {

// A row is a file: a series of values, each numbered by its row and its place. The history has only the preload and the
// read-back.
class FileBenchmark : public Benchmark {
 protected:
  // Writes one value, or as many as the lap leaves time for.
  Task<absl::Status> WriteFile(Actor& actor, int64_t row, Lap* lap = nullptr) const {
    CO_ASSIGN_OR_RETURN(const std::unique_ptr<files::Writer> file,
                        co_await actor.connection().files().Create(PathOf(actor, row), {Mix(actor.id(), row)}));
    int64_t& written = AcknowledgedOf(actor, row) = 0;
    do {
      const Time began = actor.env().Now();
      CO_RETURN_IF_ERROR(co_await file->Append(ValueNumbered(Mix(row, written))));
      ++written;
      if (lap != nullptr) lap->Credit(began);
    } while (lap != nullptr && !lap->over());
    co_return co_await file->Close();
  }

  // Reads the values that were acknowledged.
  Task<absl::Status> ReadFile(Actor& actor, int64_t row) const {
    const std::string path = PathOf(actor, row);
    CO_ASSIGN_OR_RETURN(const std::shared_ptr<files::Reader> file, co_await actor.connection().files().Open(path));
    for (int64_t place = 0; place < AcknowledgedOf(actor, row); ++place) {
      CO_ASSIGN_OR_RETURN(const std::string bytes, co_await file->Read(place * options.value_size, options.value_size));
      CO_RETURN_IF_ERROR(ExpectValue(Mix(row, place), bytes, path));
    }
    co_return absl::OkStatus();
  }

  std::string PathOf(Actor& actor, int64_t row) const {
    return fmt::format("/{}/{}", actor.table().name(), KeyOf(row));
  }

 private:
  Service service() const override { return Service::kFiles; }
  Task<absl::Status> SetUp(Actor& /*actor*/) const override { co_return absl::OkStatus(); }
};

class FileReadBenchmark : public FileBenchmark {
 public:
  FileReadBenchmark() {
    options.rows = 16;
    options.value_size = 4 * kMiB;
    options.preload = true;
  }

 private:
  static constexpr const char* kFileValue = "whole";

  // An earlier try may have left part of the file.
  Task<> Preload(Actor& actor, int64_t row) const override {
    actor.Begin(history::Kind::kWrite, row).value = kFileValue;
    const absl::Status cleared = co_await actor.connection().files().Remove({PathOf(actor, row)});
    actor.End(cleared.ok() ? co_await WriteFile(actor, row) : cleared);
  }

  Task<absl::Status> Stream(Actor& actor, Lap& lap) const override {
    const Time began = actor.env().Now();
    CO_RETURN_IF_ERROR(co_await ReadFile(actor, actor.PickRow()));
    lap.Credit(began);
    co_return absl::OkStatus();
  }

  Task<> Read(Actor& actor, int64_t row) const override {
    actor.Begin(history::Kind::kRead, row).value = kFileValue;
    actor.End(co_await actor.Persist([&] { return ReadFile(actor, row); }));
  }
};

// Each stream takes a new file, and another if that one fails, for as long as there are rows left.
class FileWriteBenchmark : public FileBenchmark {
 public:
  FileWriteBenchmark() { options.value_size = kMiB; }

 private:
  absl::Status Validate() const override {
    RETURN_IF_ERROR(Workload::Validate());
    if (options.rows >= options.clients * in_flight_) return absl::OkStatus();
    return absl::InvalidArgumentError(fmt::format("rows: each call in flight needs a file of its own; give at least {}",
                                                  options.clients * in_flight_));
  }

  Task<absl::Status> Stream(Actor& actor, Lap& lap) const override {
    int64_t& taken = actor.table().notes<Progress>().rows_taken;
    if (taken == options.rows) co_return absl::UnavailableError("no file is left");
    co_return co_await WriteFile(actor, taken++, &lap);
  }

  // No write is in the history, so there the row stays null.
  Task<> Read(Actor& actor, int64_t row) const override {
    if (AcknowledgedOf(actor, row) == 0) co_return;
    actor.Begin(history::Kind::kRead, row);
    actor.End(co_await actor.Persist([&] { return SealAndRead(actor, row); }));
  }

  // Its writer may have crashed.
  Task<absl::Status> SealAndRead(Actor& actor, int64_t row) const {
    CO_RETURN_IF_ERROR(co_await StatusOf(actor.connection().files().Seal(PathOf(actor, row))));
    co_return co_await ReadFile(actor, row);
  }
};

}  // namespace

std::unique_ptr<Workload> NewFileReadBenchmark() { return New<FileReadBenchmark>(); }
std::unique_ptr<Workload> NewFileWriteBenchmark() { return New<FileWriteBenchmark>(); }

}  // namespace tabletop::workloads
