// Faults of disks, reported and silent.
#include <algorithm>
#include <array>

#include "faults/blow.h"
#include "faults/draws.h"
#include "faults/events.h"
#include "faults/kind.h"

namespace tabletop::faults {
namespace {

enum class Manner { kRot, kLostWrite, kMisdirectedWrite };
constexpr std::array<std::string_view, 3> kMannerNames = {"rot", "lost write", "misdirected write"};

std::vector<Setting> CallRateKey(Fault& fault) { return {{"rate", Bounded{&fault.rate, 0, 1}}}; }

void FailDiskCalls(Blow& blow) {
  blow.FilterDiskCalls([&blow](sim::DiskCall& call) { call.failed |= blow.random().Chance(blow.fault().rate); });
}

void SlowDisks(Blow& blow) {
  const double factor = blow.fault().factor;
  blow.Toggle([factor](sim::Machine& machine) { machine.drive().AddSlowdown(factor); },
              [factor](sim::Machine& machine) { machine.drive().RemoveSlowdown(factor); });
}

void LoseDisks(Blow& blow) {
  blow.stage().ledger.Record({.disks = blow.victims()});
  blow.Toggle(&sim::Machine::BreakDisk, &sim::Machine::ReplaceDisk);
}

// Each piece of silent damage is judged by itself. Gives whether it was done.
bool DamageFile(Blow& blow, const sim::Process& owner, const std::string& name, Manner manner) {
  sim::StoredFile& file = *owner.directory().Find(name);
  if (file.size() == 0) return false;
  Ledger& ledger = blow.stage().ledger;
  const Loss loss{.owner = &owner, .file = name};
  if (!ledger.Admit(ledger.AssessLoss(loss), blow.fault().keep_budget)) return false;

  ledger.Record(loss);
  if (manner == Manner::kRot) file.Rot(blow.random().Below(sim::SectorsIn(file.size())), blow.random());
  if (manner == Manner::kLostWrite) file.LoseWrites();
  if (manner == Manner::kMisdirectedWrite) file.MisdirectWrites(blow.random());
  blow.stage().simulator.director().env().Emit(
      FileDamaged{owner.full_name(), name, std::string(kMannerNames[static_cast<size_t>(manner)])});
  return true;
}

// Rots a sector in the fault's share of the files that `process` has stored.
void RotStoredFiles(Blow& blow, const sim::Process& process, bool at_least_one) {
  std::vector<const std::string*> names;
  for (const auto& [name, file] : process.directory().files()) names.push_back(&name);
  blow.random().Shuffle(names);
  for (const std::string* name : names) {
    if (!at_least_one && !blow.random().Chance(blow.fault().rate)) continue;
    if (DamageFile(blow, process, *name, Manner::kRot)) at_least_one = false;
  }
}

void CorruptDisks(Blow& blow) {
  if (blow.fault().rate == 0) return;
  // Even a low rate must bite, but only on one machine, or it would take every replica of a Paxos group at once.
  const sim::MachineIndex worst_hit = blow.random().Pick(blow.victims());
  for (const sim::Process* process : blow.Processes()) {
    RotStoredFiles(blow, *process, process->machine().index() == worst_hit);
  }

  // A write meets the disk when it is synced, so that is when it can go astray.
  blow.FilterDiskCalls([&blow](sim::DiskCall& call) {
    Random& random = blow.random();
    if (call.kind != sim::DiskCall::Kind::kSync || !call.file->has_unsynced_writes()) return;
    if (!random.Chance(blow.fault().rate)) return;
    const sim::Directory::Files& files = call.process.directory().files();
    const auto synced = std::ranges::find(files, call.file, [](const auto& entry) { return entry.second.get(); });
    if (synced == files.end()) return;
    const auto manner = static_cast<Manner>(random.Below(kMannerNames.size()));
    DamageFile(blow, call.process, manner == Manner::kRot ? random.Pick(files).first : synced->first, manner);
  });
}

}  // namespace

extern const Kind kFlakyDisk = {
    .name = "flaky-disk",
    .summary = "disk calls fail; a failed sync drops its dirty pages",
    .keys = CallRateKey,
    .preset = {"rate", "0.05"},
    .randomize = [](Fault& fault, Random& random) { fault.rate = DrawMagnitude(random, 0.005, 1); },
    .inflict = FailDiskCalls,
    .harms = Kind::Harms::kDisks,
};

extern const Kind kSlowDisk = {
    .name = "slow-disk",
    .summary = "reads and syncs take that many times longer",
    .keys = [](Fault& fault) { return std::vector<Setting>{{"factor", Bounded{&fault.factor, 1, 1e9}}}; },
    .preset = {"factor", "100"},
    .randomize = [](Fault& fault, Random& random) { fault.factor = DrawMagnitude(random, 10, 1e6); },
    .inflict = SlowDisks,
    .harms = Kind::Harms::kDisks,
};

extern const Kind kDiskFull = {
    .name = "disk-full",
    .summary = "no file can be created or grow",
    .inflict = [](Blow& blow) { blow.FilterDiskCalls([](sim::DiskCall& call) { call.full = true; }); },
    .harms = Kind::Harms::kDisks,
};

extern const Kind kDiskLoss = {
    .name = "disk-loss",
    .summary = "the disk dies, and is back, empty, when the fault ends",
    .inflict = LoseDisks,
    .assess = [](const Blow& blow) { return blow.stage().ledger.AssessLoss({.disks = blow.victims()}); },
    .harms = Kind::Harms::kAllStoredData,
};

extern const Kind kCorruption = {
    .name = "corruption",
    .summary = "stored sectors rot, and writes are silently lost or misdirected",
    .keys = CallRateKey,
    .preset = {"rate", "0.01"},
    .randomize = [](Fault& fault, Random& random) { fault.rate = DrawMagnitude(random, 0.002, 0.5); },
    .inflict = CorruptDisks,
    .harms = Kind::Harms::kDisks,
};

}  // namespace tabletop::faults
