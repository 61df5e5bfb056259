#include "sim/simulated_disk.h"

#include <algorithm>

#include "sim/simulator.h"

namespace tabletop::sim {
namespace {

using Kind = DiskCall::Kind;

// How soon a call that is stuck on a slow disk notices that the disk has recovered.
constexpr Duration kStallCheck = 250ms;

absl::Status IoError() { return absl::InternalError("input/output error"); }
absl::Status NoSpace() { return absl::ResourceExhaustedError("no space left on the disk"); }
absl::Status NoSuchFile(const std::string& name) { return absl::NotFoundError("no file named " + Quote(name)); }

absl::Status CheckFileName(const std::string& name) {
  constexpr size_t kLongest = 255;
  const bool special = name.empty() || name == "." || name == "..";
  if (!special && name.size() <= kLongest && name.find_first_of(std::string_view("/\0", 2)) == std::string::npos) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(Quote(name) + " cannot name a file in a flat directory");
}

}  // namespace

class SimulatedDisk::OpenFile final : public File {
 public:
  OpenFile(SimulatedDisk& disk, std::shared_ptr<StoredFile> file)
      : disk_(disk), file_(std::move(file)), generation_(disk.drive_.generation()) {}

  ByteCount size() const override { return file_->size(); }

  Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length) override {
    CO_RETURN_IF_ERROR(co_await disk_.Finish(Begin(Kind::kRead), std::min(length, size() - std::min(offset, size()))));
    co_return file_->Read(offset, length);
  }

  Task<absl::Status> Write(ByteCount offset, std::string bytes) override {
    const DiskCall call = Begin(Kind::kWrite);
    const absl::Status outcome = co_await disk_.Finish(call);
    if (!disk_.TakesEffect(outcome) || bytes.empty()) co_return outcome;
    if (!outcome.ok()) bytes.resize(disk_.drive_.random().Below(bytes.size() + 1));
    CO_RETURN_IF_ERROR(Grow(call, offset + bytes.size()));
    file_->Write(offset, bytes);
    co_return outcome;
  }

  Task<absl::Status> Truncate(ByteCount size) override {
    const DiskCall call = Begin(Kind::kTruncate);
    const absl::Status outcome = co_await disk_.Finish(call);
    if (!disk_.TakesEffect(outcome)) co_return outcome;
    CO_RETURN_IF_ERROR(Grow(call, size));
    file_->Truncate(size);
    co_return outcome;
  }

  Task<absl::Status> Sync() override {
    const DiskCall call = Begin(Kind::kSync);
    const StoredFile::SyncPoint point = file_->BeginSync();
    const absl::Status outcome = co_await disk_.Finish(call, point.dirty_bytes);
    if (outcome.ok() && file_->FinishSync(point)) co_return outcome;
    file_->FailSync(point);
    co_return IoError();
  }

 private:
  DiskCall Begin(Kind kind) {
    if (generation_ != disk_.drive_.generation()) return {.kind = kind, .process = disk_.process_, .failed = true};
    return disk_.Begin(kind, file_.get());
  }

  absl::Status Grow(const DiskCall& call, ByteCount end) {
    return end <= size() || (!call.full && disk_.drive_.Reserve(end - size())) ? absl::OkStatus() : NoSpace();
  }

  SimulatedDisk& disk_;
  std::shared_ptr<StoredFile> file_;
  uint64_t generation_;
};

SimulatedDisk::SimulatedDisk(Loop& loop, Process& process)
    : loop_(loop), process_(process), drive_(process.machine().drive()), directory_(process.directory()) {}

DiskCall SimulatedDisk::Begin(Kind kind, StoredFile* file) {
  used_ = true;
  DiskCall call{.kind = kind, .process = process_, .file = file, .failed = drive_.broken()};
  if (!call.failed) drive_.filters().Apply(call);
  return call;
}

Task<absl::Status> SimulatedDisk::Finish(const DiskCall& call, ByteCount bytes) {
  const Simulator& simulator = process_.simulator();
  const uint64_t generation = drive_.generation();
  double slowdown = drive_.slowdown();
  Time done = drive_.Enqueue(call.kind, bytes, simulator.Now());
  while (slowdown > 1 && done > simulator.Now() + kStallCheck) {
    co_await loop_.Sleep(kStallCheck);
    if (std::exchange(slowdown, drive_.slowdown()) != drive_.slowdown()) {
      done = drive_.Enqueue(call.kind, bytes, simulator.Now());
    }
  }
  co_await loop_.Sleep(done - simulator.Now());
  co_return call.failed || generation != drive_.generation() ? IoError() : absl::OkStatus();
}

// A call that fails may have had its effect all the same.
bool SimulatedDisk::TakesEffect(const absl::Status& outcome) {
  return outcome.ok() || (!drive_.broken() && drive_.random().Chance(0.5));
}

Task<absl::StatusOr<std::unique_ptr<File>>> SimulatedDisk::Create(std::string name) {
  CO_RETURN_IF_ERROR(CheckFileName(name));
  const DiskCall call = Begin(Kind::kCreate);
  const absl::Status outcome = co_await Finish(call);
  if (!TakesEffect(outcome)) co_return outcome;
  if (call.full) co_return NoSpace();
  std::shared_ptr<StoredFile> file = directory_.Create(name);
  CO_RETURN_IF_ERROR(outcome);
  co_return std::make_unique<OpenFile>(*this, std::move(file));
}

Task<absl::StatusOr<std::unique_ptr<File>>> SimulatedDisk::Open(std::string name) {
  CO_RETURN_IF_ERROR(CheckFileName(name));
  CO_RETURN_IF_ERROR(co_await Finish(Begin(Kind::kOpen)));
  std::shared_ptr<StoredFile> file = directory_.Find(name);
  if (file == nullptr) co_return NoSuchFile(name);
  co_return std::make_unique<OpenFile>(*this, std::move(file));
}

Task<absl::Status> SimulatedDisk::Rename(std::string from, std::string to) {
  CO_RETURN_IF_ERROR(CheckFileName(from));
  CO_RETURN_IF_ERROR(CheckFileName(to));
  const absl::Status outcome = co_await Finish(Begin(Kind::kRename));
  if (directory_.Find(from) == nullptr) co_return outcome.ok() ? NoSuchFile(from) : outcome;
  if (TakesEffect(outcome)) directory_.Rename(from, to);
  co_return outcome;
}

Task<absl::Status> SimulatedDisk::Remove(std::string name) {
  CO_RETURN_IF_ERROR(CheckFileName(name));
  const absl::Status outcome = co_await Finish(Begin(Kind::kRemove));
  if (directory_.Find(name) == nullptr) co_return outcome.ok() ? NoSuchFile(name) : outcome;
  if (TakesEffect(outcome)) directory_.Remove(name);
  co_return outcome;
}

Task<absl::StatusOr<std::vector<std::string>>> SimulatedDisk::List() {
  CO_RETURN_IF_ERROR(co_await Finish(Begin(Kind::kList)));
  std::vector<std::string> names;
  names.reserve(directory_.files().size());
  for (const auto& [name, file] : directory_.files()) names.push_back(name);
  co_return names;
}

Task<absl::Status> SimulatedDisk::SyncDirectory() {
  const uint64_t changes = directory_.changes();
  CO_RETURN_IF_ERROR(co_await Finish(Begin(Kind::kSyncDirectory)));
  directory_.SyncChanges(changes);
  co_return absl::OkStatus();
}

Task<absl::StatusOr<Disk::Space>> SimulatedDisk::Measure() {
  const DiskCall call = Begin(Kind::kMeasure);
  CO_RETURN_IF_ERROR(co_await Finish(call));
  const ByteCount capacity = drive_.capacity();
  co_return Space{.capacity = capacity, .free = call.full ? 0 : capacity - std::min(capacity, drive_.Used())};
}

}  // namespace tabletop::sim
