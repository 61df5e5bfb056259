// Writers, appenders, snapshots, a sealer and readers at work while machines, links and disks fail.
#include <fmt/core.h>

#include <set>

#include "faults/switchboard/switchboard.h"
#include "tests/nodes/files/testbed.h"

namespace tabletop::files {
namespace {

constexpr Duration kStorm = 25s;

// What one file must hold: all that was acknowledged, and no more than was sent.
struct Promise {
  std::string sent;
  ByteCount acknowledged = 0;
  std::optional<ByteCount> size;  // Once somebody has been told.

  void Check(const std::string& bytes) {
    EXPECT_GE(bytes.size(), acknowledged);
    EXPECT_TRUE(sent.starts_with(bytes));
    EXPECT_EQ(bytes.size(), size.value_or(bytes.size()));
    size = bytes.size();
  }
};
using Promises = std::map<std::string, Promise>;

Task<> KeepWriting(Testbed::User& user, Promises& promises, Time end) {
  Env& env = user.process.env();
  for (Random& random = env.random(); env.Now() < end; co_await env.Sleep(50ms)) {
    const std::string path = fmt::format("{:x}", random.Next());
    const auto writer = co_await user.client.Create(path, kWriter);
    if (!writer.ok()) continue;
    Promise& promise = promises[path];
    for (int64_t appends = random.Between(0, 12); appends > 0; --appends) {
      const ByteCount size = random.Between(1, random.Chance(0.1) ? 12'000 : 600);
      const std::string bytes = Noise(size, random.Next());
      promise.sent += bytes;
      if (!(co_await (*writer)->Append(bytes)).ok()) break;
      promise.acknowledged = promise.sent.size();
      co_await env.Sleep(random.Between(0ms, 600ms));
    }
    if (random.Chance(0.5) && (co_await (*writer)->Close()).ok()) promise.Check(promise.sent);
  }
}

Task<absl::Status> SealAndCheck(Client& client, std::string path, Promise& promise) {
  CO_ASSIGN_OR_RETURN(const ByteCount size, co_await client.Seal(path));
  CO_ASSIGN_OR_RETURN(const auto reader, co_await client.Open(path));
  EXPECT_EQ(reader->size(), size);
  CO_ASSIGN_OR_RETURN(const std::string bytes, co_await reader->Read(0, size));
  promise.Check(bytes);
  co_return absl::OkStatus();
}

Task<> KeepSealing(Testbed::User& user, Promises& promises, Time end) {
  for (Env& env = user.process.env(); env.Now() < end; co_await env.Sleep(400ms)) {
    if (promises.empty()) continue;
    auto& [path, promise] = env.random().Pick(promises);
    const absl::Status status = co_await SealAndCheck(user.client, path, promise);
    EXPECT_TRUE(status.ok() || absl::IsUnavailable(status)) << status;
  }
}

// What has become of the records that were offered to the file "records".
struct RecordBook {
  std::set<std::string> sent;
  Records acknowledged;
  Records followed;                         // By a reader, as the file grew.
  std::map<std::string, size_t> snapshots;  // How many had been acknowledged before each began.

  void Check(const Records& read, size_t acknowledged_before) const {
    const std::set<std::string> distinct(read.begin(), read.end());
    EXPECT_EQ(distinct.size(), read.size());
    EXPECT_TRUE(std::ranges::includes(sent, distinct));
    for (size_t index = 0; index < acknowledged_before; ++index) ASSERT_TRUE(distinct.contains(acknowledged[index]));
  }
};

Task<> KeepAppending(Env& env, std::unique_ptr<Appender> appender, RecordBook& book, Time end) {
  for (Random& random = env.random(); env.Now() < end; co_await env.Sleep(random.Between(0ms, 500ms))) {
    const ByteCount size = random.Between(8, random.Chance(0.1) ? 12'000 : 300);
    const std::string record = *book.sent.insert(Noise(size, random.Next())).first;
    if ((co_await appender->Append(record)).ok()) book.acknowledged.push_back(record);
  }
}

Task<> KeepFollowing(Testbed::User& user, std::unique_ptr<RecordReader> reader, RecordBook& book, Time end) {
  for (Env& env = user.process.env(); env.Now() < end; co_await env.Sleep(700ms)) {
    const size_t before = book.acknowledged.size();
    if ((co_await ReadOn(*reader, book.followed)).ok()) book.Check(book.followed, before);
    if (!env.random().Chance(0.2)) continue;
    const std::string copy = fmt::format("copy-{:x}", env.random().Next());
    if ((co_await user.client.Snapshot("records", copy)).ok()) book.snapshots[copy] = before;
  }
}

// Loses or rots what one machine has stored. Kept to that machine, it is always within the budget.
std::function<void()> Destroy(sim::Process& process, Random& random) {
  sim::Machine& machine = process.machine();
  if (random.Chance(0.3)) {
    machine.BreakDisk();
    return [&] { machine.ReplaceDisk(); };
  }
  for (const auto& [name, file] : process.directory().files()) {
    if (file->durable_size() > 0) file->Rot(random.Below(file->durable_size()) / kSectorSize, random);
  }
  return [] {};
}

// Strikes `process` or its machine, and gives the way to undo that.
std::function<void()> Strike(sim::Simulator& simulator, sim::Process& process, bool is_user, Random& random) {
  sim::Machine& machine = process.machine();
  switch (random.Below(is_user ? 2 : 8)) {
    case 0:
      process.Pause();
      return [&] { process.Resume(); };
    case 1: {
      const auto id = simulator.network().filters().Add([&, rate = random.Fraction()](sim::Transit& transit) {
        if (&transit.from != &process && &transit.to != &process) return;
        transit.dropped |= random.Chance(rate);
        if (random.Chance(0.2)) transit.delay = random.Between(0ms, 400ms);
        if (random.Chance(0.2)) transit.repeat_after = random.Between(0ms, 3s);
      });
      return [&, id] { simulator.network().filters().Remove(id); };
    }
    case 2:
      process.Kill();
      return [] {};
    case 3:
      machine.PowerOff();
      return [&] { machine.PowerOn(); };
    case 4: {
      const auto id = machine.drive().filters().Add(
          [&, rate = random.Fraction() / 2](sim::DiskCall& call) { call.failed |= random.Chance(rate); });
      return [&, id] { machine.drive().filters().Remove(id); };
    }
    case 5: {
      const auto id = machine.drive().filters().Add([](sim::DiskCall& call) { call.full = true; });
      return [&, id] { machine.drive().filters().Remove(id); };
    }
    case 6:
      machine.drive().AddSlowdown(1000);
      return [&] { machine.drive().RemoveSlowdown(1000); };
    default:
      process.RequestStop();
      return [] {};
  }
}

void RunSeed(uint64_t seed) {
  SCOPED_TRACE(fmt::format("seed {}", seed));
  Random random(seed);
  Settings settings;
  settings.Randomize(random);
  faults::Switchboard switchboard(seed, "",
                                  {{"files.move-to-spare-early", 0.02},
                                   {"files.read-any-replica", 0.5},
                                   {"files.return-lease-early", 0.05},
                                   {"files.report-short-page", 0.5}});
  Promises promises;
  RecordBook book;
  Testbed bed(settings, {3, 1, 2}, seed);
  sim::Simulator& simulator = bed.simulator();
  const Time end = simulator.Now() + kStorm;

  std::vector<sim::Process*> victims = bed.masters();
  for (sim::MachineIndex index = 0; index < 6; ++index) victims.push_back(&bed.chunkserver(index));
  const size_t servers = victims.size();
  for (const auto job : {KeepWriting, KeepWriting, KeepWriting, KeepSealing}) {
    Testbed::User& user = bed.AddUser();
    user.process.Spawn(job(user, promises, user.process.env().Now() + kStorm));
    victims.push_back(&user.process);
  }

  EXPECT_OK(bed.Run(bed.client().CreateRecords("records")));
  for (const bool follows : {false, false, true}) {
    Testbed::User& user = bed.AddUser();
    Env& env = user.process.env();
    const auto open = [&](auto opening) { return test::Await(user.process, std::move(opening)).value(); };
    user.process.Spawn(follows ? KeepFollowing(user, open(user.client.OpenRecords("records")), book, env.Now() + kStorm)
                               : KeepAppending(env, open(user.client.AppendTo("records")), book, env.Now() + kStorm));
    victims.push_back(&user.process);
  }

  std::vector<std::function<void()>> cures;
  while (simulator.Now() < end) {
    const size_t victim = random.Below(victims.size());
    if (victims[victim]->running()) cures.push_back(Strike(simulator, *victims[victim], victim >= servers, random));
    if (random.Chance(0.1)) cures.push_back(Destroy(bed.chunkserver(0), random));
    simulator.RunFor(random.Between(0ms, 1s));
    random.Shuffle(cures);
    for (const size_t kept = random.Between(2, 6); cures.size() > kept; cures.pop_back()) cures.back()();
  }
  for (const auto& cure : cures) cure();
  switchboard.StopNudging();
  simulator.RunFor(40s);

  // Only what is on the disks outlasts this.
  for (size_t server = 0; server < servers; ++server) victims[server]->machine().PowerOff();
  for (size_t server = 0; server < servers; ++server) victims[server]->machine().PowerOn();
  simulator.RunFor(5s);
  EXPECT_FALSE(promises.empty());
  for (auto& [path, promise] : promises) EXPECT_OK(bed.Run(SealAndCheck(bed.client(), path, promise)));
  const Records all = bed.ReadRecords("records");
  const auto starts_all = [&](const Records& some) { return std::ranges::mismatch(some, all).in1 == some.end(); };
  book.Check(all, book.acknowledged.size());
  EXPECT_TRUE(starts_all(book.followed));
  for (const auto& [copy, acknowledged] : book.snapshots) {
    const Records copied = bed.ReadRecords(copy);
    book.Check(copied, acknowledged);
    EXPECT_TRUE(starts_all(copied));
  }
  EXPECT_TRUE(bed.Heals());
  EXPECT_EQ(bed.false_acknowledgements(), 0);
}

// `--gtest_random_seed=N` tries other seeds.
TEST(RandomFaults, EveryAcknowledgedByteAndRecordReadsBackExactlyOnce) {
  constexpr uint64_t kSeeds = 40;
  const uint64_t first = GTEST_FLAG_GET(random_seed) * kSeeds;
  for (uint64_t seed = first; seed < first + kSeeds && !HasFailure(); ++seed) RunSeed(seed);
}

}  // namespace
}  // namespace tabletop::files
